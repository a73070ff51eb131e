#pragma once

#include <dlfcn.h>

#include <string>

#include "ci_tools/error.h"

namespace wick::ci {

/// A library that is loaded only by the commands that need it, since loading it takes longer than
/// most others run. It is never unloaded.
class SharedLibrary {
 public:
  SharedLibrary(const std::string& file, const std::string& package)
      : handle_(dlopen(file.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) {
      throw Error("this command needs " + file + ", which Debian and Ubuntu have in " + package);
    }
  }

  template <typename Function>
  [[nodiscard]] Function* find(const std::string& name) const {
    void* const found = dlsym(handle_, name.c_str());
    if (found == nullptr) {
      throw Error("the library that should have " + name + " is too old");
    }
    return reinterpret_cast<Function*>(found);  // NOLINT(*-reinterpret-cast): as POSIX intends
  }

 private:
  void* handle_;
};

/// The library's function of the same name and type as one that its header declares.
#define WICK_FROM(library, function) (library).find<decltype(function)>(#function)

}  // namespace wick::ci
