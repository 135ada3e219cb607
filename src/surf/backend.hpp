// What the SURF operation asks of a back end.
#pragma once

#include "arena.hpp"
#include "surf/rules/task.hpp"

namespace cudev4j::surf {

void runOnCpu(const Scratch& scratch, const Task& task);
void runOnGpu(const cudev4j_host& host, const Scratch& scratch, const Task& task);

}  // namespace cudev4j::surf
