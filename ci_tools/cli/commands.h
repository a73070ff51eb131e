// What each command does once main.cpp has parsed its arguments. Each returns the exit status.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wick::ci {

inline constexpr int kNothingBlocks = 0;
inline constexpr int kBlocks = 1;
inline constexpr int kCouldNotRun = 2;

struct Options {
  std::vector<std::string> inputs;
  std::vector<std::string> baselines;
  std::vector<std::string> fail_on;
  std::string config;
  std::string db;
  std::string repo;
  std::string base;
  std::string head;
  std::string released;
  std::string rules;
  std::string format = "terminal";
  std::string colour = "auto";
  unsigned threads = 0;
  std::int64_t line = 0;
  bool all = false;
  bool fix = false;
};

int run_classify(const Options& options);
int run_record(const Options& options);
int run_triage(const Options& options);
int run_patterns_list(const Options& options);
int run_patterns_test(const Options& options);
int run_patterns_explain(const Options& options);
int run_schema_lint(const Options& options);
int run_schema_dump(const Options& options);
int run_schema_diff(const Options& options);
int run_schema_check(const Options& options);

}  // namespace wick::ci
