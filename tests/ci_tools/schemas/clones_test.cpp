// `wick schema check`, on the kinds of clone and file that users have.

#include <unistd.h>

#include "tests/ci_tools/schemas/project.h"

namespace wick::ci {
namespace {

constexpr std::string_view kTheBreak = "1; n::blur required-argument-added";

class SchemaClones : public SchemaProject {
 protected:
  /// "change" has one commit on top of main's first, and breaks one of two operators.
  void SetUp() override {
    SchemaProject::SetUp();
    library("src/a.cpp", def("blur(Tensor x) -> Tensor"));
    library("other/b.cpp", def("crop(Tensor x) -> Tensor"));
    commit();
    must("git branch change; git commit -qm later --allow-empty; git checkout -q change");
    library("src/a.cpp", def("blur(Tensor x, int r) -> Tensor"));
    commit();
    must("git checkout -q main");
  }

  void clone(const std::string& options) const {
    must("git clone -q -b change " + options + " file://$PWD .clone");
  }

  /// Runs the command that the error ends with.
  void expect_remedy_works(const std::string& options = "") const {
    // libgit2 1.5 leaks when an object is missing.
    const auto ran = run("ASAN_OPTIONS=detect_leaks=0 wick schema check --repo .clone" + options);
    ASSERT_EQ(ran.status, 2) << ran.out;
    ASSERT_THAT(ran.err, HasSubstr("un: git "));
    must(ran.err.substr(ran.err.find("un: git ") + 4));
    EXPECT_EQ(outcome("check --repo .clone" + options), kTheBreak);
  }
};

TEST_F(SchemaClones, BareAndLinked) {
  clone("--bare");
  EXPECT_EQ(outcome("check --repo .clone"), kTheBreak);
  EXPECT_EQ(must("wick schema dump --repo .clone --rev main other"),
            "n::crop(Tensor x) -> Tensor\n");
  must("git worktree add -q .linked change");
  EXPECT_EQ(outcome("check --repo .linked/src"), kTheBreak);
}

TEST_F(SchemaClones, OwnedByAnotherUser) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root can give files away";
  }
  clone("");
  must("chown -R 12345 .clone");
  EXPECT_EQ(outcome("check --repo .clone"), kTheBreak);
}

TEST_F(SchemaClones, WhatASparseCheckoutLeavesOutIsNotRemoved) {
  clone("");
  must("git -C .clone sparse-checkout set src");
  EXPECT_EQ(outcome("check --repo .clone"), kTheBreak);
  must("git -C .clone sparse-checkout set other");
  EXPECT_EQ(outcome("check --repo .clone"), kTheBreak);
  must("git -C .clone sparse-checkout set --sparse-index src");
  expect_remedy_works();
}

TEST_F(SchemaClones, SplitIndex) {
  clone("");
  must("git -C .clone update-index --split-index");
  expect_remedy_works();
}

TEST_F(SchemaClones, TooShallow) {
  clone("--depth 1 --no-single-branch");
  expect_remedy_works();
}

TEST_F(SchemaClones, WithoutTheDefaultBranch) {
  clone("--single-branch");
  expect_remedy_works();
}

TEST_F(SchemaClones, ShallowWithOneBranchAndAnotherRemotesName) {
  clone("--depth 1 --origin upstream");
  expect_remedy_works(" --base main...");
}

TEST_F(SchemaClones, BareAndBlobless) {
  clone("--bare --filter=blob:none");
  expect_remedy_works();
}

TEST_F(SchemaClones, NotCheckedOut) {
  clone("--no-checkout");
  expect_remedy_works();
}

TEST_F(SchemaClones, SettingsOutsideASparseCheckoutStillCount) {
  must("git checkout -q change");
  write("wick.toml", "schema.severity.required-argument-added = 'warning'");
  commit();
  must("git sparse-checkout set --no-cone /src/");
  EXPECT_EQ(outcome(), "0; n::blur required-argument-added");
}

TEST_F(SchemaClones, Blobless) {
  clone("--filter=blob:none");
  expect_remedy_works();
}

TEST_F(SchemaClones, Treeless) {
  clone("--filter=tree:0");
  expect_remedy_works(" --head HEAD");
}

TEST_F(SchemaClones, SparseAndBloblessWorksUnlessAnOperatorSeemsGone) {
  clone("--filter=blob:none --sparse");
  must("git -C .clone sparse-checkout set src; echo >>.clone/src/a.cpp");
  const std::string check =
      "ASAN_OPTIONS=detect_leaks=0 wick schema check --repo .clone --base HEAD";
  EXPECT_THAT(must(check), HasSubstr("Not linted: 1 file"));
  library(".clone/src/a.cpp", def("pad() -> ()"));
  EXPECT_EQ(run(check).status, 2);
}

TEST_F(SchemaClones, OddFilesChangeNothing) {
  must("git checkout -q change");
  write("src/a.cpp",
        "\xEF\xBB\xBF// caf\xE9\r\nTORCH_LIBRARY(n, m) {\r\n  m.def(\"blur(Tensor x, \"\r\n\"int "
        "r) -> Tensor\");\r\n}\r\n");
  write("blob.h", std::string("\0\xFF.def(\0\"", 9));
  library(".sub/bad.cpp", def("bad("));
  library("build/bad.cpp", def("bad("));
  must(
      R"(cd .sub; git init -q; git add .; git commit -qm one; cd ..; git submodule -q add "$PWD/.sub" vendor 2>&1 || git submodule -q add -f "$PWD/.sub" vendor
          ln -s build/bad.cpp link.cpp; ln -s nowhere dangling.py; ln -s . loop; printf 'build/\r\n' >.gitignore)");
  EXPECT_EQ(outcome(), kTheBreak);
  commit();
  EXPECT_EQ(outcome("check --head HEAD"), kTheBreak);
  EXPECT_EQ(outcome("lint"), "0");
  EXPECT_EQ(outcome("lint build"), "1; syntax");
}

}  // namespace
}  // namespace wick::ci
