#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ci_tools/error.h"
#include "ci_tools/git/diff.h"

struct git_repository;

namespace wick::ci {

class GitError : public Error {
 public:
  using Error::Error;
};

/// A git repository, read without its work tree. Commits are passed as full hashes. What a
/// shallow or partial clone lacks is thrown as a GitError that names the command to fetch it.
class Repository {
 public:
  /// Opens the repository that holds `folder`.
  explicit Repository(std::string folder);

  [[nodiscard]] const std::string& folder() const { return folder_; }

  /// The commit that a hash or a reference names, if the repository has it.
  [[nodiscard]] std::optional<std::string> find_commit(const std::string& revision) const;

  /// Like `find_commit`, but a commit that is missing is an error. `role` says what it is for.
  [[nodiscard]] std::string commit(const std::string& revision, const std::string& role) const;

  /// The newest known commit of `branch` or, if that is empty, of the default branch.
  [[nodiscard]] std::optional<std::string> branch_tip(const std::string& branch) const;

  [[nodiscard]] std::string merge_base(const std::string& a, const std::string& b) const;

  /// `commit` and its first parents, newest first, as far as `limit` or the clone allows.
  [[nodiscard]] std::vector<std::string> first_parents(const std::string& commit,
                                                       std::size_t limit) const;

  [[nodiscard]] Diff diff(const std::string& from, const std::string& to) const;

  /// A file of a commit, if it has one at `path`. Follows that many `links` within the commit.
  [[nodiscard]] std::optional<std::string> read_file(const std::string& commit,
                                                     const std::string& path, int links = 4) const;

 private:
  void check(int status, const std::string& doing) const;

  std::string folder_;
  std::shared_ptr<git_repository> repository_;
};

}  // namespace wick::ci
