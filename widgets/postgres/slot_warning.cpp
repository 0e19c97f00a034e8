#include "postgres/slot_warning.h"

#include <QMessageBox>
#include <QPushButton>

#include "bridge/lookup.h"
#include "bridge/overview_queries.h"
#include "bridge/sql_text.h"
#include "parts/closing_box.h"
#include "theme/wording.h"
#include "tideline/upstream.h"

namespace tideline::widgets {
namespace {

bool release_slots(api::Engine& engine, const std::vector<std::string>& statements, QWidget& window) {
    ClosingBox box(QObject::tr("Releasing…"), window);
    bool is_released = false;
    Lookup releasing;
    releasing.ask(engine, statements, [&](const Answer& answer) {
        is_released = !answer.failure;
        if (is_released) return box.accept();
        box.show_problem(QString::fromStdString(answer.failure->message),
                         failure_explanation(*answer.failure));
    });
    box.exec();
    return is_released || box.closes_anyway();
}

}  // namespace

bool settle_slots(api::Engine& engine, const api::Overview& overview, QWidget& window) {
    // In memory, a slot is temporary.
    if (overview.workspace.empty()) return true;
    QStringList names;
    std::vector<std::string> statements;
    for (const api::Upstream& upstream : api::upstreams_in(overview)) {
        if (!upstream.has_slot) continue;
        const api::Object& source = *find_object(overview, upstream.source);
        names << display_name(source);
        statements.push_back("ALTER SOURCE " + sql_name(source) + " RELEASE");
    }
    if (names.isEmpty()) return true;

    QMessageBox question(QMessageBox::Warning, QObject::tr("Close Tideline"), {}, QMessageBox::Cancel,
                         &window);
    question.setTextFormat(Qt::PlainText);
    question.setText(
        QObject::tr("While this workspace is closed, PostgreSQL keeps all its WAL for %1, which can fill its "
                    "disk.\n\n"
                    "If you release the slot, the tables are copied again when you next open the workspace.")
            .arg(shortened(names.join(", "), 300)));
    QPushButton* keep = question.addButton(QObject::tr("&Keep the slot"), QMessageBox::AcceptRole);
    const QPushButton* release = question.addButton(QObject::tr("&Release it"), QMessageBox::AcceptRole);
    question.setDefaultButton(keep);
    question.exec();
    return question.clickedButton() == keep ||
           (question.clickedButton() == release && release_slots(engine, statements, window));
}

}  // namespace tideline::widgets
