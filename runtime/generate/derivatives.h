#pragma once

#include <string>

#include "runtime/generate/operators.h"

namespace wick::generate {

/// The body of the Autograd kernel of an operator that has derivatives. `call` runs the operator.
std::string autograd_body(const Declared& op, const std::string& call);

}  // namespace wick::generate
