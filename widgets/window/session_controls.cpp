#include "window/session_controls.h"

#include <QToolButton>

#include "bridge/sql_text.h"
#include "parts/controls.h"

namespace tideline::widgets {
namespace {

QToolButton* make_setting_chip(StatementQueue& queue, const QString& setting, const QString& label,
                               std::function<QStringList()> choices) {
    QToolButton* chip = make_menu_chip(label, [&queue, setting, choices = std::move(choices)](QMenu& menu) {
        for (const QString& choice : choices()) {
            add_choice(menu, choice, choice == queue.setting(setting), [&queue, setting, choice] {
                queue.enqueue({std::make_shared<Statement>(set_statement(setting, choice))});
            });
        }
    });
    QObject::connect(&queue, &StatementQueue::settings_read, chip,
                     [&queue, setting, chip] { set_chip_choice(*chip, queue.setting(setting)); });
    return chip;
}

}  // namespace

QToolButton* make_cluster_chip(PanelContext& context, StatementQueue& queue) {
    return make_setting_chip(queue, "cluster", QObject::tr("Cluster"), [&context] {
        QStringList names;
        for (const api::Cluster& cluster : context.overview().clusters)
            names << QString::fromStdString(cluster.name);
        return names;
    });
}

QToolButton* make_isolation_chip(StatementQueue& queue) {
    return make_setting_chip(queue, "transaction_isolation", QObject::tr("Isolation"),
                             [] { return QStringList{"strict serializable", "serializable"}; });
}

}  // namespace tideline::widgets
