// What the files that call libgit2 share.
#pragma once

#include <git2.h>

#include <string>

namespace wick::ci::git {

/// Owns what a libgit2 call writes through `out()`.
template <typename T, void (*Free)(T*)>
class Handle {
 public:
  Handle() = default;
  ~Handle() { Free(pointer_); }
  Handle(const Handle&) = delete;
  Handle(Handle&&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&&) = delete;

  T** out() { return &pointer_; }
  [[nodiscard]] T* get() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

using Object = Handle<git_object, git_object_free>;
using Commit = Handle<git_commit, git_commit_free>;
using Tree = Handle<git_tree, git_tree_free>;

inline git_oid oid_of(const std::string& hash) {
  git_oid id{};
  git_oid_fromstr(&id, hash.c_str());
  return id;
}

inline std::string last_error() {
  const auto* error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

}  // namespace wick::ci::git
