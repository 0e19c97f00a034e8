#pragma once

#include <QLabel>

#include "window/action_list.h"

namespace tideline::widgets {

/// Takes the editor's place while no script is open, and offers the ways to begin.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome(const ActionList& actions, bool has_recent_workspaces);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QLabel* logo_;
    int full_height_ = 0;  ///< With the logo, which is the first thing to give way.
};

}  // namespace tideline::widgets
