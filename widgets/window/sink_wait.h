#pragma once

#include <QWidget>

#include "tideline/tideline.h"

namespace tideline::widgets {

/// Lets the sinks catch up before the window closes, and says which cannot. False if the user would keep it
/// open.
bool await_sinks(api::Engine& engine, QWidget& window);

}  // namespace tideline::widgets
