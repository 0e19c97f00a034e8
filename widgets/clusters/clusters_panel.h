#pragma once

#include <QScrollArea>

#include "time/panel_context.h"

namespace tideline::widgets {

class ReplicaRow;

/// Each cluster with its replicas. A click asks for a statement, and the panel shows only what the engine
/// then reports.
class ClustersPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit ClustersPanel(PanelContext& context);

signals:
    void statement_requested(const std::string& sql);
    void refreshed();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void rebuild();
    QWidget* make_cluster_heading(const api::Cluster& cluster);

    PanelContext& context_;
    std::vector<std::string> names_;  ///< Of the clusters and replicas that have widgets.
    std::vector<ReplicaRow*> rows_;
};

}  // namespace tideline::widgets
