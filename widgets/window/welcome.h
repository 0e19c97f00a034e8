#pragma once

#include <QWidget>

#include "window/action_list.h"

namespace tideline::widgets {

/// Takes the editor's place while no script is open, and offers the ways to begin.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome(const ActionList& actions, bool has_recent_workspaces);
};

}  // namespace tideline::widgets
