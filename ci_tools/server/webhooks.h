// Checking that an event is the service's, and turning it into tasks.
#pragma once

#include "ci_tools/server/listener.h"
#include "ci_tools/server/queue.h"

namespace wick::ci {

/// Takes the same time wherever the two differ. An empty `secret` matches nothing.
bool is_secret(std::string_view given, std::string_view secret);

/// These throw Refusal. An event of no interest gives no task.
std::vector<Task> github_tasks(const Incoming& request, const std::string& secret);
std::vector<Task> gitlab_tasks(const Incoming& request);

}  // namespace wick::ci
