#include <fmt/format.h>

#include "ci_tools/error.h"
#include "ci_tools/history/history.h"
#include "ci_tools/history/pulls.h"
#include "ci_tools/input/compressor.h"
#include "ci_tools/text/digest.h"
#include "ci_tools/text/names.h"

namespace wick::ci {
namespace {

constexpr std::size_t kMaxStoredLog = std::size_t{16} << 20U;

struct JobFile {
  std::string path;
  std::string id;
  std::optional<std::string> zstd;
  std::optional<Findings> findings;
};

struct ReadJob {
  std::vector<JobFile> files;
  std::string unreadable;
};

JobFile read_file(const ByteSource& source, const PatternSet* patterns) {
  JobFile file;
  Compressor compressor(kMaxStoredLog);
  Digest content;
  std::uint64_t size = 0;
  const auto copying = [&] {
    const auto piece = source();
    compressor.write(piece);
    content.add(piece);
    size += piece.size();
    return piece;
  };
  if (patterns != nullptr) {
    file.findings = classify(copying, *patterns);
  } else {
    refuse_utf16(copying());
    while (!copying().empty()) {
    }
  }
  file.id = fmt::format("{}-{:x}", content.hex(), size);
  file.zstd = compressor.finish();
  return file;
}

ReadJob read_job(const Folder& folder, const Job& job, const PatternSet& patterns,
                 Workers& workers) {
  ReadJob read{.files = {}, .unreadable = job.unreadable};
  for (const auto& path : files_of(job)) {
    if (!job.needs_verdict() && path != job.log) {
      continue;  // the reports of a job that passed are of no later use
    }
    const auto problem = read_job_file(folder, path, workers, [&](const ByteSource& source) {
      read.files.push_back(read_file(source, job.needs_verdict() ? &patterns : nullptr));
      read.files.back().path = path;
    });
    read.unreadable = read.unreadable.empty() ? problem : read.unreadable;
  }
  return read;
}

/// A commit can be run again from scratch, as by a nightly build, so the time counts too.
std::string run_id(const Run& run, const std::vector<ReadJob>& jobs) {
  auto id = digest({run.repo, run.commit, run.branch, run.pull ? run.pull->base : "",
                    run.pull ? std::to_string(run.pull->number) : "",
                    run.time ? std::to_string(run.time->time_since_epoch().count()) : ""});
  for (std::size_t i = 0; run.commit.empty() && i < jobs.size(); ++i) {
    id = digest({id, run.jobs[i].name, name_of(run.jobs[i].status),
                 jobs[i].files.empty() ? "" : jobs[i].files[0].id});
  }
  return id;
}

void write_run(Database& database, const std::string& id, const Run& run) {
  const auto time = run.time.value_or(now()).time_since_epoch().count();
  const auto pull = run.pull.value_or(Pull{});
  const auto files =
      run.changed_files ? fmt::format("{}", fmt::join(*run.changed_files, "\n")) : "";
  database.execute(
      "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) "
      "ON CONFLICT (id) DO UPDATE SET changed_files = excluded.changed_files "
      "WHERE runs.changed_files IS NULL AND excluded.changed_files IS NOT NULL",
      {id, run.repo, run.commit, time, run.branch, run.parent, run.landed_pull,
       run.pull ? SqlValue(pull.number) : SqlValue(), pull.author, pull.target, pull.base,
       run.changed_files ? SqlValue(files) : SqlValue()});
}

/// Whether the job is to be written. Throws Error if it contradicts what is recorded.
bool is_news(Database& database, const std::string& id, const Job& job, const ReadJob& read,
             Origin origin) {
  bool news = true;
  database.query(
      "SELECT status, url, unreadable, (SELECT COUNT(*) FROM job_files f WHERE f.run_id = j.run_id "
      "AND "
      "f.name = j.name AND f.attempt = j.attempt) FROM jobs j "
      "WHERE run_id = $1 AND name = $2 AND attempt = $3",
      {id, job.name, job.attempt}, [&](Row& row) {
        const auto recorded = row.text();
        const bool is_same_job = row.text() == job.url && recorded == name_of(job.status);
        const bool has_same_reason = row.text() == read.unreadable;
        const auto files = row.integer();
        if (origin.is_service) {
          news = !is_same_job || files < std::ssize(read.files) || (files == 0 && !has_same_reason);
        } else if (job.status == Status::Pending || recorded == name_of(Status::Pending)) {
          news = job.status != Status::Pending;
        } else if (recorded == name_of(job.status)) {
          news = files < std::ssize(read.files);
        } else {
          throw Contradiction(fmt::format(
              "attempt {} of '{}' is recorded as {}, not {}; give a re-run the next attempt number",
              job.attempt, job.name, recorded, name_of(job.status)));
        }
      });
  return news;
}

}  // namespace

Recorded History::record(const RunFolder& source, const PatternSet& patterns, Workers& workers,
                         Origin origin) {
  if (database_->is_read_only()) {
    throw Error("the history is read-only");
  }
  const auto& run = source.run;
  for (const auto& job : run.jobs) {
    for (const auto& path : files_of(job)) {
      workers.expect(source.folder.file(path));
    }
  }
  // All the slow work comes first, so that other writers wait only for the inserts.
  std::vector<ReadJob> jobs(run.jobs.size());
  workers.run(jobs.size(), [&](std::size_t i) {
    jobs[i] = read_job(source.folder, run.jobs[i], patterns, workers);
  });
  const auto id = run_id(run, jobs);
  Recorded result;
  database_->transaction([&] {
    result = {};
    database_->lock(id);
    write_run(*database_, id, run);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const auto& job = run.jobs[i];
      const auto& files = jobs[i].files;
      result.log_ids.push_back(!files.empty() && files[0].path == job.log ? files[0].id : "");
      if (!is_news(*database_, id, job, jobs[i], origin)) {
        continue;
      }
      ++result.jobs_changed;
      if (!jobs[i].unreadable.empty()) {
        result.unreadable.push_back(jobs[i].unreadable);
      }
      for (const auto* table : {"job_files", "jobs"}) {
        database_->execute(
            fmt::format("DELETE FROM {} WHERE run_id = $1 AND name = $2 AND attempt = $3", table),
            {id, job.name, job.attempt});
      }
      database_->execute("INSERT INTO jobs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                         {id, job.name, job.attempt, name_of(job.status), flag(job.allow_failure),
                          job.step, job.url, jobs[i].unreadable, job.seconds});
      std::int64_t ordinal = 0;
      for (const auto& file : files) {
        logs_.add(file.id, file.zstd);
        if (file.findings) {
          logs_.add_findings(file.id, patterns.version(), *file.findings);
        }
        database_->execute(
            "INSERT INTO job_files VALUES ($1, $2, $3, $4, $5, $6, $7)",
            {id, job.name, job.attempt, ordinal++, file.path, flag(file.path != job.log), file.id});
      }
    }
    if (result.jobs_changed > 0 || (origin.is_service && run.pull)) {
      note_new_run(*database_, run, origin);
    }
    // Last, since every run of a branch waits for this row.
    database_->execute(
        "INSERT INTO branches VALUES ($1, $2, $3) ON CONFLICT (repo, branch) DO UPDATE SET "
        "last_time = excluded.last_time WHERE branches.last_time < excluded.last_time",
        {run.repo, run.branch, sql_time(run.time.value_or(now()))});
  });
  return result;
}

}  // namespace wick::ci
