#pragma once

#include <QObject>
#include <functional>

namespace tideline::widgets {

/// Runs a job on this thread, in a turn of the event loop that no other such job has. So many short jobs
/// never add up to one long wait for the user's input. The job is dropped if `context` goes first.
void in_own_turn(const QObject* context, std::function<void()> job);

}  // namespace tideline::widgets
