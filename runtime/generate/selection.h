// Which operators a build keeps.
//
// The linker works out what the listed operators call. In a program called the probe, which is
// never run, `wick_operator_N` points to the kernels of operator N. So when the probe is linked
// without its unused sections, the `wick_operator_N` that remain are those that are needed.
#pragma once

#include "runtime/generate/operators.h"

namespace wick::generate {

/// The probe's source, for the operators that the file `list` names.
std::string probe_source(const std::vector<Declared>& operators, const std::string& list);

/// The source that registers every operator; or, unless `list` is empty, those in `symbols`, which
/// is what `nm` prints of the probe.
std::string table_source(const std::vector<Declared>& operators, const std::string& list,
                         const std::string& symbols);

}  // namespace wick::generate
