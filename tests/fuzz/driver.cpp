// usage: fuzz-NAME SEED_FOLDER RUNS
// Stands in for libFuzzer where there is no Clang: tries the seeds, then that many mutations of
// them, the same ones each time. The input that fails is left in the file SEED_FOLDER.failed.

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <vector>

#include "tests/fuzz/fuzzer.h"

namespace {

class Mutator {
 public:
  explicit Mutator(const std::vector<std::string>& seeds) : seeds_(&seeds) {}

  std::string next() {
    auto input = any_seed();
    for (auto edits = 1 + below(3); edits > 0; --edits) {
      edit(input);
    }
    return input;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  const std::string& any_seed() { return seeds_->at(below(seeds_->size())); }

  /// The start and length of the first run of `characters` from a random place on.
  std::pair<std::size_t, std::size_t> any_run(const std::string& text, const char* characters) {
    const auto start =
        std::min(text.find_first_of(characters, below(text.size() + 1)), text.size());
    return {start, std::min(text.find_first_not_of(characters, start), text.size()) - start};
  }

  void edit(std::string& input) {
    static constexpr std::array kNumbers{"0",
                                         "1",
                                         "2",
                                         "3",
                                         "5",
                                         "7",
                                         "-1",
                                         "0.5",
                                         "null",
                                         "65536",
                                         "2147483648",
                                         "9223372036854775807",
                                         "18446744073709551615"};
    static constexpr const char* kLetters = "abcdefghijklmnopqrstuvwxyz_";
    const auto& other = any_seed();
    const auto at = below(input.size() + 1);
    switch (below(6)) {
      case 0:
        input.replace(at, below(2), 1, static_cast<char>(below(256)));
        break;
      case 1:
        input.erase(at, 1 + below(std::size_t{1} << below(10)));
        break;
      case 2: {
        const auto from = below(other.size() + 1);
        input.insert(at, other, from, 1 + below(std::size_t{1} << below(10)));
        break;
      }
      case 3: {
        const auto [start, length] = any_run(input, kLetters);
        const auto [from, count] = any_run(other, kLetters);
        input.replace(start, length, other, from, count);
        break;
      }
      default: {
        const auto [start, length] = any_run(input, "0123456789");
        input.replace(start, length, kNumbers.at(below(kNumbers.size())));
      }
    }
  }

  const std::vector<std::string>* seeds_;
  std::mt19937 random_{1};
};

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  must_hold(arguments.size() == 3);
  const std::string folder = arguments[1];
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::vector<std::string> seeds;
  seeds.reserve(paths.size());
  for (const auto& path : paths) {
    seeds.push_back((std::ostringstream() << std::ifstream(path).rdbuf()).str());
  }
  must_hold(!seeds.empty());

  Mutator mutator(seeds);
  const auto runs = seeds.size() + std::stoul(arguments[2]);
  for (std::size_t run = 0; run < runs; ++run) {
    const auto text = run < seeds.size() ? seeds[run] : mutator.next();
    std::filesystem::remove(folder + ".failed");  // truncating it would wait for the disk
    std::ofstream(folder + ".failed") << text;
    const std::vector input(text.begin(), text.end());  // with nothing to read past its end
    LLVMFuzzerTestOneInput(input.empty() ? "" : input.data(), input.size());
  }
  std::filesystem::remove(folder + ".failed");
  std::cout << "Done " << runs << " runs\n";
}
