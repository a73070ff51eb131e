#pragma once

#include "schema/sources/python_values.h"

namespace wick::schema {

/// Adds what the calls in `statement` declare. If it is a decorator, `decorated` is its function.
void read_python_calls(PythonEvaluator& evaluator, Range statement, const PythonValue& decorated,
                       const SourceSettings& settings, Findings& found);

}  // namespace wick::schema
