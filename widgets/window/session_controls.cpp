#include "window/session_controls.h"

#include <QToolButton>

#include "parts/controls.h"

namespace tideline::widgets {

SessionControls::SessionControls(Link& link, StatementQueue& queue) : queue_(queue) {
    make_chip_for(cluster_, tr("Cluster"), [&link] {
        QStringList names;
        for (const api::Cluster& cluster : link.overview().clusters)
            names << QString::fromStdString(cluster.name);
        return names;
    });
    make_chip_for(isolation_, tr("Isolation"),
                  [] { return QStringList{"strict serializable", "serializable"}; });
    connect(&queue, &StatementQueue::busy_changed, this, &SessionControls::read_settings);
    read_settings();
}

void SessionControls::make_chip_for(Setting& setting, const QString& label,
                                    std::function<QStringList()> choices) {
    setting.chip = make_menu_chip(label, [this, &setting, choices = std::move(choices)](QMenu& menu) {
        for (const QString& choice : choices()) {
            add_choice(menu, choice, choice == setting.value, [this, &setting, choice] {
                queue_.enqueue({std::make_shared<Statement>("SET " + setting.name + " = " +
                                                            api::quote_literal(choice.toStdString()))});
            });
        }
    });
}

void SessionControls::read_settings() {
    if (queue_.busy()) return;
    for (Setting* setting : {&cluster_, &isolation_}) {
        setting->reading.ask(queue_.session(), {"SHOW " + setting->name}, [setting](const Answer& answer) {
            // In a failed transaction there is no answer, and no change.
            for (const QStringList& row : answer.texts())
                set_chip_choice(*setting->chip, setting->value = row.front());
        });
    }
}

}  // namespace tideline::widgets
