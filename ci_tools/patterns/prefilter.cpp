#include "ci_tools/patterns/prefilter.h"

#include <fmt/core.h>
#include <hs.h>

#include <cstdlib>

#include "ci_tools/error.h"
#include "ci_tools/patterns/literals.h"

namespace wick::ci {
namespace {

void check(hs_error_t status) {
  if (status != HS_SUCCESS) {
    throw Error(fmt::format("Vectorscan failed with error {}", status));
  }
}

int on_match(unsigned id, unsigned long long /*from*/, unsigned long long to, unsigned /*flags*/,
             void* hits) {
  static_cast<std::vector<Prefilter::Hit>*>(hits)->push_back(
      {.end = static_cast<std::uint32_t>(to), .pattern = id});
  return 0;
}

}  // namespace

std::string Prefilter::compile(std::span<const Pattern> patterns, Tier tier) {
  std::vector<std::string> literals;
  std::vector<unsigned> ids;
  std::vector<unsigned> flags;
  for (unsigned id = 0; id < patterns.size(); ++id) {
    if (tier_of(patterns[id]) != tier) {
      continue;
    }
    auto [any_of, ignore_case] = required_literals(patterns[id].match);
    if (any_of.empty()) {
      any_of.emplace_back("\n");  // every line is a candidate
    }
    literals.insert(literals.end(), any_of.begin(), any_of.end());
    ids.resize(literals.size(), id);
    flags.resize(literals.size(), ignore_case ? HS_FLAG_CASELESS : 0);
  }
  if (literals.empty()) {
    return {};
  }
  std::vector<const char*> starts;
  std::vector<std::size_t> lengths;
  for (const auto& literal : literals) {
    starts.push_back(literal.data());
    lengths.push_back(literal.size());
  }
  // No processor features are named, so the bytes serve on any machine of this architecture.
  const hs_platform_info_t platform{};
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  const auto status = hs_compile_lit_multi(starts.data(), flags.data(), ids.data(), lengths.data(),
                                           static_cast<unsigned>(ids.size()), HS_MODE_BLOCK,
                                           &platform, &database, &error);
  hs_free_compile_error(error);
  check(status);
  const std::shared_ptr<hs_database> owner(database, hs_free_database);
  char* bytes = nullptr;
  std::size_t size = 0;
  check(hs_serialize_database(database, &bytes, &size));
  const std::unique_ptr<char, decltype(&std::free)> bytes_owner(bytes, std::free);
  return {bytes, size};
}

Prefilter::Prefilter(std::string_view compiled) {
  hs_database_t* database = nullptr;
  check(hs_deserialize_database(compiled.data(), compiled.size(), &database));
  database_.reset(database, hs_free_database);
}

void Prefilter::scan(std::string_view text, Scratch& scratch, std::vector<Hit>& hits) const {
  if (!scratch.memory_) {
    hs_scratch_t* memory = nullptr;
    check(hs_alloc_scratch(database_.get(), &memory));
    scratch.memory_.reset(memory, hs_free_scratch);
  }
  check(hs_scan(database_.get(), text.data(), static_cast<unsigned>(text.size()), 0,
                scratch.memory_.get(), on_match, &hits));
}

}  // namespace wick::ci
