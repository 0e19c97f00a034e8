// All the panels, for the few files that connect them.
#pragma once

#include "catalog/catalog_panel.h"
#include "clusters/clusters_panel.h"
#include "dashboard/dashboard_panel.h"
#include "dataflow/dataflow_panel.h"
#include "editor/editor_tabs.h"
#include "editor/find_bar.h"
#include "editor/history_view.h"
#include "editor/log_view.h"
#include "events/event_time_panel.h"
#include "events/replay_bar.h"
#include "frontiers/frontier_view.h"
#include "inspector/inspector.h"
#include "results/result_panel.h"
#include "window/main_window.h"
#include "window/status_strip.h"
#include "window/workspace_banner.h"
