#include "clusters/replica_row.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QToolButton>

#include "parts/controls.h"
#include "theme/wording.h"
#include "tideline/tideline.h"

namespace tideline::widgets {
namespace {

QStringList replica_sizes() {
    return {"small", "medium", "large"};
}

QProgressBar* add_meter(QHBoxLayout& row, const QString& name, Readout* text) {
    auto* bar = new QProgressBar;
    bar->setAccessibleName(name);
    bar->setTextVisible(false);
    auto* meter = new QVBoxLayout;
    meter->setSpacing(2);
    meter->addWidget(text);
    meter->addWidget(bar);
    row.addLayout(meter, 1);
    return bar;
}

}  // namespace

ReplicaRow::ReplicaRow(const std::string& cluster, const std::string& name)
    : sizes_(new Segments(replica_sizes())) {
    setAccessibleName(QString::fromStdString(cluster + '.' + name));
    auto* title = new Readout(ui_font(13), Ink::Text);
    title->set_text(QString::fromStdString(name));
    title->setFixedWidth(90);
    sizes_->setToolTip(tr("1, 2 or 4 workers. The old replica goes on until the new one is ready."));
    QToolButton* drop = make_chip(tr("Drop"));

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 0, 0, 0);
    row->setSpacing(22);
    row->addWidget(title);
    row->addWidget(sizes_);
    hydration_ = add_meter(*row, tr("Hydration"), hydration_text_);
    memory_ = add_meter(*row, tr("Memory"), memory_text_);
    row->addWidget(drop);

    const std::string replica =
        "CLUSTER REPLICA " + api::quote_identifier(cluster) + '.' + api::quote_identifier(name);
    connect(drop, &QToolButton::clicked, this,
            [this, replica] { emit statement_requested("DROP " + replica); });
    connect(sizes_, &Segments::chosen, this, [this, replica](int size) {
        emit statement_requested("CREATE OR REPLACE " + replica + " (SIZE = '" +
                                 replica_sizes()[size].toStdString() + "', MEMORY LIMIT = '" +
                                 std::to_string(replica_.memory_limit >> 20) + "MB')");
    });
}

void ReplicaRow::show_state(const api::Replica& replica) {
    replica_ = replica;
    const QSignalBlocker quiet(sizes_);
    sizes_->set_current(static_cast<int>(replica_sizes().indexOf(QString::fromStdString(replica.size))));

    const auto percent = [](std::size_t part, std::size_t whole) {
        return whole == 0 ? 100 : static_cast<int>(100 * std::min(part, whole) / whole);
    };
    const QString dataflows =
        replica.dataflows == 1 ? tr("1 dataflow") : tr("%1 dataflows").arg(replica.dataflows);
    hydration_->setValue(percent(replica.hydrated, replica.dataflows));
    hydration_text_->set_text(replica.hydrated == replica.dataflows
                                  ? tr("Ready, with %1").arg(dataflows)
                                  : tr("Hydrating: %1 of %2").arg(replica.hydrated).arg(dataflows));
    memory_->setValue(percent(replica.memory, replica.memory_limit));
    memory_text_->set_text(
        tr("Memory: %1 of %2").arg(format_bytes(replica.memory), format_bytes(replica.memory_limit)));
}

}  // namespace tideline::widgets
