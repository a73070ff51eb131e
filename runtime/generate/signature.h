// How a schema is spelled in C++.
#pragma once

#include <string>
#include <vector>

#include "runtime/generate/operators.h"

namespace wick::generate {

struct Parameter {
  std::string type;
  std::string name;
  std::string default_value = {};  ///< empty if it has none
};
using Parameters = std::vector<Parameter>;

/// One for each argument, as the dispatcher passes them.
Parameters dispatched(const Declared& op);

/// As kernels take them: the four arguments that say how to make a tensor are one, `options`.
Parameters gathered(const Declared& op);

/// As users pass them: those, with any out argument first.
Parameters exposed(const Declared& op);

bool has_options(const Declared& op);
std::string return_type(const Declared& op);

std::string declaration(const Parameters& parameters, bool has_defaults = false);
std::string names(const Parameters& parameters);
std::string types(const Parameters& parameters);

}  // namespace wick::generate
