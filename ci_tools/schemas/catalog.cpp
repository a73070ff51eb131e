#include "ci_tools/schemas/catalog.h"

#include <fmt/core.h>

#include <unordered_map>

#include "ci_tools/text/strings.h"

namespace wick::ci {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBatch = 128;
constexpr std::size_t kMostDiagnosticsOfOneSchema = 100;

/// Shares out the indices below `count` in runs, so that a task can keep something for a run.
template <typename Task>
void in_batches(const Workers& workers, std::size_t count, Task task) {
  workers.run((count + kBatch - 1) / kBatch, [&](std::size_t batch) {
    task(batch * kBatch, std::min(count, (batch + 1) * kBatch));
  });
}

bool is_same_blob(const SourceFile& a, const SourceFile& b) {
  return !a.blob.empty() && a.blob == b.blob && a.name == b.name;
}

bool has_same_blob(const FileSet* files, const SourceFile& file) {
  if (files == nullptr) {
    return false;
  }
  const auto found = std::ranges::lower_bound(*files, file.name, {}, &SourceFile::name);
  return found != files->end() && is_same_blob(*found, file);
}

/// The Python libraries that one module makes and others import.
class SharedLibraries {
 public:
  void add(const ScannedFile& file) {
    for (const auto& [variable, name_space] : file.findings().libraries) {
      auto module = fs::path(file.source().key).replace_extension();
      module = module.filename() == "__init__" ? module.parent_path() : module;
      by_variable_.emplace(variable, std::pair("/" + module.generic_string(), name_space));
    }
  }

  /// Empty unless exactly one namespace answers to `imported`, which `importer` imports.
  [[nodiscard]] std::string find(const std::string& imported, const std::string& importer) const {
    const auto dots = run_length(imported, 0, [](char c) { return c == '.'; });
    const auto last = imported.rfind('.');
    if (last == npos) {
      return "";
    }
    auto path = fs::path(dots > 0 ? importer : "");
    for (std::size_t i = 0; i < dots; ++i) {
      path = path.parent_path();
    }
    if (last > dots) {
      path /= replace_all(imported.substr(dots, last - dots), ".", "/");
    }
    // A package may sit in src/, or be the repository's root itself.
    const auto module = "/" + path.generic_string();
    std::set<std::string> answers;
    for (auto [at, end] = by_variable_.equal_range(imported.substr(last + 1)); at != end; ++at) {
      const auto& [known, name_space] = at->second;
      if (known == module ||
          (dots == 0 && (known.ends_with(module) ||
                         module.substr(std::min(module.find('/', 1), module.size())) == known))) {
        answers.insert(name_space);
      }
    }
    return answers.size() == 1 ? *answers.begin() : "";
  }

 private:
  std::multimap<std::string, std::pair<std::string, std::string>> by_variable_;
};

/// A guess at a comma or a name is only made in the file if it mends the whole schema.
bool is_safe_alone(std::string_view rule) {
  return is_one_of(rule, {"cxx-type", "python-type", "foreign-default", "trailing-comma"});
}

std::vector<schema::Diagnostic> diagnostics_of(const CatalogEntry& entry,
                                               const schema::Analysis& analysis) {
  auto found = analysis.diagnostics;
  found.resize(std::min(found.size(), kMostDiagnosticsOfOneSchema));
  const auto& named = entry.name.name_space;
  if (entry.declaration->library.is_binding && named != entry.name_space) {
    const auto begin = entry.declaration->text.text().find(named);
    found.push_back({.rule = "namespace-mismatch",
                     .message = fmt::format("this schema says '{}', but its library is '{}'", named,
                                            entry.name_space),
                     .span = {.begin = begin, .end = begin + named.size()}});
  }
  const schema::Span start{.begin = 0, .end = entry.declaration->text.text().find('(')};
  if (!entry.declaration->fault.empty()) {
    found.push_back(
        {.rule = "invalid-declaration", .message = entry.declaration->fault, .span = start});
  }
  if (entry.is_repeat) {
    found.push_back({.rule = "duplicate-operator",
                     .message = "this block has declared " + to_string(entry.name) +
                                " already; give one an overload's name",
                     .span = start});
  }
  return found;
}

}  // namespace

std::string FileReader::read(const SourceFile& file) {
  if (!file.on_disk.empty()) {
    return read_from_disk(file);
  }
  if (!repository_ || repository_->folder() != file.repository) {
    repository_.emplace(file.repository);
  }
  return repository_->read_blob({.path = file.name, .blob = file.blob});
}

schema::Analysis CatalogEntry::analyze() const {
  return schema::analyze(
      declaration->text.text(),
      {.name_space = name_space, .allow_type_variables = declaration->allows_type_variables});
}

const schema::Analysis& CatalogEntry::analysis() const {
  if (!parsed) {
    parsed = std::make_shared<const schema::Analysis>(analyze());
  }
  return *parsed;
}

bool CatalogEntry::is_written_like(const CatalogEntry& other) const {
  return declaration->text.text() == other.declaration->text.text() &&
         name_space == other.name_space &&
         declaration->allows_type_variables == other.declaration->allows_type_variables;
}

const schema::Schema& CatalogEntry::schema() const {
  const auto& found = analysis().schema;
  if (!found) {
    throw std::logic_error("an invalid declaration has no schema");
  }
  return *found;
}

UnresolvedSchema CatalogGap::described() const {
  return {.place = file->place({.begin = unresolved->offset, .end = unresolved->offset}),
          .name = (name_space.empty() ? "" : name_space + "::") + unresolved->pattern,
          .reason = unresolved->reason};
}

Catalog::Catalog(const FileSet& files, const SchemaSettings& settings, const Workers& workers,
                 const CatalogOptions& options)
    : settings_(&settings) {
  scan(files, settings, workers, options);
  collect(settings);
  analyze(workers, options.similar);
  std::set<std::tuple<const ScannedFile*, std::size_t, std::string>> seen;
  for (auto& entry : entries_) {
    entry.is_repeat =
        entry.is_valid && entry.declaration->stretch != 0 &&
        !seen.emplace(entry.file, entry.declaration->stretch, to_string(entry.name)).second;
  }
}

void Catalog::scan(const FileSet& files, const SchemaSettings& settings, const Workers& workers,
                   const CatalogOptions& options) {
  std::vector<std::shared_ptr<const ScannedFile>> scanned(files.size());
  std::vector<std::string> problems(files.size());
  const auto scan_one = [&](std::size_t i, FileReader& reader) {
    const auto& file = files[i];
    if (options.similar != nullptr && options.similar->settings_->reads_like(settings)) {
      const auto found = options.similar->files_.find(file.key);
      if (found != options.similar->files_.end() && is_same_blob(found->second->source(), file)) {
        scanned[i] = found->second;
        return;
      }
    }
    std::string text;
    try {
      text = reader.read(file);
    } catch (const GitError& error) {
      if (!has_same_blob(options.other_side, file)) {
        throw;
      }
      problems[i] = error.what();
    }
    try {
      scanned[i] =
          std::make_shared<const ScannedFile>(file, std::move(text), settings, options.revision);
    } catch (const Error& error) {
      if (!options.skips_broken) {
        throw;
      }
      problems[i] = error.what();
      scanned[i] = std::make_shared<const ScannedFile>(file, "", settings, options.revision);
    }
  };
  in_batches(workers, files.size(), [&](std::size_t begin, std::size_t end) {
    FileReader reader;
    for (auto i = begin; i < end; ++i) {
      scan_one(i, reader);
    }
  });
  for (std::size_t i = 0; i < files.size(); ++i) {
    files_.emplace_hint(files_.end(), files[i].key, std::move(scanned[i]));
    if (!problems[i].empty()) {
      unread_.push_back(std::move(problems[i]));
    }
  }
}

void Catalog::collect(const SchemaSettings& settings) {
  SharedLibraries shared;
  std::size_t count = 0;
  for (const auto& entry : files_) {
    shared.add(*entry.second);
    count += entry.second->findings().declarations.size();
  }
  entries_.reserve(count);
  for (const auto& entry : files_) {
    const auto& file = *entry.second;
    const auto& key = file.source().key;
    const auto configured = file.text().empty() ? "" : settings.namespace_for(key);
    const auto name_space = [&](const schema::Library& library) {
      // YAML only implies its namespace.
      const bool gives_way = file.source().kind == schema::SourceKind::Yaml && !configured.empty();
      const auto own =
          library.imported_as.empty() ? library.name_space : shared.find(library.imported_as, key);
      return own.empty() || (gives_way && own == "aten") ? configured : own;
    };
    for (const auto& declaration : file.findings().declarations) {
      entries_.push_back({.file = &file,
                          .declaration = &declaration,
                          .name_space = name_space(declaration.library)});
    }

    for (const auto& unresolved : file.findings().unresolved) {
      gaps_.push_back(
          {.file = &file, .unresolved = &unresolved, .name_space = name_space(unresolved.library)});
    }
  }
}

void Catalog::analyze(const Workers& workers, const Catalog* similar) {
  std::unordered_map<std::string_view, const CatalogEntry*> known;
  if (similar != nullptr) {
    known.reserve(similar->entries_.size());
    for (const auto& entry : similar->entries_) {
      known.emplace(entry.declaration->text.text(), &entry);
    }
  }
  in_batches(workers, entries_.size(), [&](std::size_t begin, std::size_t end) {
    for (auto& entry : std::span(entries_).subspan(begin, end - begin)) {
      const auto found = known.find(entry.declaration->text.text());
      if (found != known.end() && entry.is_written_like(*found->second)) {
        entry.name = found->second->name;
        entry.is_valid = found->second->is_valid;
        entry.is_clean = found->second->is_clean;
      } else {
        auto analysis = entry.analyze();
        entry.name = analysis.name;
        entry.is_valid = analysis.schema.has_value();
        entry.is_clean = analysis.diagnostics.empty();
        if (similar != nullptr) {  // it differs, so it is about to be compared
          entry.parsed = std::make_shared<const schema::Analysis>(std::move(analysis));
        }
      }
    }
  });
}

std::vector<SchemaDiagnostic> CatalogEntry::diagnose(const SchemaSettings& settings) const {
  std::vector<SchemaDiagnostic> all;
  const auto analysis = is_clean ? schema::Analysis() : analyze();
  for (const auto& found : diagnostics_of(*this, analysis)) {
    const bool is_error = found.severity == schema::Severity::Error;
    SchemaDiagnostic diagnostic{
        .place = file->place(*declaration, found.span),
        .level = settings.level_of(found.rule, is_error ? Level::Error : Level::Warning),
        .rule = found.rule,
        .message = found.message,
        .name = name.name.empty() ? "" : to_string(name),
        .replacement = found.replacement,
        .fixed = is_error ? analysis.fixed : std::nullopt};
    if (is_error && found.replacement && (analysis.fixed || is_safe_alone(found.rule))) {
      diagnostic.edits = declaration->text.edits(found.span, *found.replacement);
    }
    if (diagnostic.level != Level::Ignore) {
      all.push_back(std::move(diagnostic));
    }
  }
  return all;
}

}  // namespace wick::ci
