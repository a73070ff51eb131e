#include "ci_tools/live/deeds.h"

#include <fmt/core.h>

#include "ci_tools/net/api.h"
#include "ci_tools/report/formats.h"
#include "ci_tools/text/paths.h"

namespace wick::ci {
namespace {

constexpr const char* kMarker = "<!-- wick triage -->";

std::string why_opted_out(const RemotePull& pull, const PullSettings& settings) {
  const auto is_in = [](const std::vector<std::string>& globs, const std::string& name) {
    return std::ranges::any_of(
        globs, [&](const auto& glob) { return glob_match(lowercase(glob), lowercase(name)); });
  };
  for (const auto& label : pull.labels) {
    if (is_in(settings.skip_labels, label)) {
      return fmt::format("the pull request has the label '{}'", label);
    }
  }
  return is_in(settings.skip_authors, pull.author)
             ? fmt::format("wick.toml lists its author, {}", pull.author)
             : "";
}

/// Services drop white space at the end, and may turn line ends into CRLF.
std::string as_stored(const std::string& body) {
  return replace_all(body.substr(0, body.find_last_not_of(" \r\n") + 1), "\r\n", "\n");
}

Deed failed(Deed deed, const std::string& what, const CallError& error) {
  deed.has_failed = true;
  deed.description = fmt::format(
      "Could not {}: {}.{}", what, error.what(),
      error.status == 403 ? " The token may not write; that of a fork's workflow never does." : "");
  return deed;
}

Deed keep_comment(Service& service, std::int64_t pull, const Report& report, bool is_dry_run) {
  Deed deed{.kind = "comment", .description = {}};
  const auto body = service.as_comment(kMarker + ("\n" + to_markdown(report)));
  try {
    const auto old = service.own_comment(pull, kMarker);
    if (old && as_stored(old->body) == as_stored(body)) {
      deed.description = "The comment is up to date.";
    } else if (!old && report.jobs.empty()) {
      deed.description = "No comment is needed.";
    } else if (is_dry_run) {
      deed.description = old ? "Would change the comment to this:" : "Would add this comment:";
      deed.body = body;
    } else {
      service.write_comment(pull, {.id = old ? old->id : 0, .body = body});
      deed.description = old ? "Changed the comment." : "Added a comment.";
      deed.is_done = true;
    }
  } catch (const CallError& error) {
    return failed(deed, "comment", error);
  }
  return deed;
}

Deed carry_out(Service& service, const Rerun& rerun, bool is_dry_run) {
  Deed deed{.kind = "rerun", .description = "Would re-run:", .jobs = rerun.jobs};
  if (rerun.path.empty()) {
    deed.description = "Not re-run, since " + rerun.why_not + ":";
  } else if (!is_dry_run) {
    try {
      service.api().write("POST", rerun.path, Json::object());
    } catch (const CallError& error) {
      return failed(deed, "re-run these", error);
    }
    deed.description = "Re-ran:";
    deed.is_done = true;
  }
  return deed;
}

std::vector<Rerun> plan_reruns(const Service& service, const std::vector<RemoteJob>& jobs,
                               const Report& report, int most) {
  std::map<std::string, std::vector<const RemoteJob*>> attempts;
  for (const auto& remote : jobs) {
    attempts[remote.job.name].push_back(&remote);
  }
  std::vector<RemoteJob> last_attempts;
  last_attempts.reserve(attempts.size());
  for (const auto& [name, all] : attempts) {
    last_attempts.push_back(
        *std::ranges::max(all, {}, [](const RemoteJob* remote) { return remote->job.attempt; }));
  }
  std::set<std::string> chosen;
  Rerun spent{.jobs = {}, .path = {}, .why_not = fmt::format("max_reruns is {}", most)};
  Rerun elsewhere{.jobs = {}, .path = {}, .why_not = "they ran on another CI system"};
  for (const auto& job : report.jobs) {
    if (job.verdict < Verdict::Flaky ||
        is_one_of(job.status, {Status::Passed, Status::Skipped, Status::Pending})) {
      continue;
    }
    if (const auto& all = attempts.at(job.name); all[0]->rerun.empty()) {
      elsewhere.jobs.push_back(job.name);
    } else if (std::max<std::ptrdiff_t>(std::ssize(all), all[0]->job.attempt) > most) {
      spent.jobs.push_back(job.name);
    } else {
      chosen.insert(job.name);
    }
  }
  auto plan = service.plan_reruns(last_attempts, chosen);
  plan.insert(plan.end(), {spent, elsewhere});
  std::erase_if(plan, [](const Rerun& rerun) { return rerun.jobs.empty(); });
  return plan;
}

}  // namespace

void act(Service& service, const RemotePull& pull, const std::vector<RemoteJob>& jobs,
         const PullSettings& settings, Wishes wishes, Report& report) {
  auto& deeds = report.deeds;
  const auto why_not = why_opted_out(pull, settings);
  if (wishes.comment) {
    deeds.push_back(why_not.empty() ? keep_comment(service, pull.number, report, wishes.is_dry_run)
                                    : Deed{.kind = "comment",
                                           .description = "No comment, since " + why_not + "."});
  }
  if (!wishes.rerun) {
    return;
  }
  const auto plan = why_not.empty() ? plan_reruns(service, jobs, report, settings.max_reruns)
                                    : std::vector<Rerun>();
  for (const auto& rerun : plan) {
    deeds.push_back(carry_out(service, rerun, wishes.is_dry_run));
  }
  if (plan.empty()) {
    deeds.push_back(
        {.kind = "rerun",
         .description = fmt::format(
             "No re-run, since {}.",
             why_not.empty() ? "no job that still fails is flaky or infrastructure" : why_not)});
  }
}

}  // namespace wick::ci
