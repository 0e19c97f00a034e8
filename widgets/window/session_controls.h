#pragma once

#include "bridge/statement_queue.h"
#include "time/panel_context.h"

class QToolButton;

namespace tideline::widgets {

// The toolbar's cluster and isolation. They show what the editor's session reports, however it was set.

QToolButton* make_cluster_chip(PanelContext& context, StatementQueue& queue);
QToolButton* make_isolation_chip(StatementQueue& queue);

}  // namespace tideline::widgets
