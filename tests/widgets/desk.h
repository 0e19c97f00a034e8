// The real window on a real engine, and a user's hands and eyes.
#pragma once

#include <QEventLoop>
#include <QTemporaryDir>

#include "window/panels.h"
#include "window/workbench.h"

class QAbstractButton;

namespace tideline::widgets {

/// Waits until `done`, which is asked now and at each signal. False if that takes implausibly long.
template <class Sender, class Signal, class Predicate>
[[nodiscard]] bool wait_until(const Sender* sender, Signal signal, Predicate done) {
    if (done()) return true;
    QEventLoop loop;
    QObject::connect(sender, signal, &loop, [&] {
        if (done()) loop.quit();
    });
    QTimer::singleShot(std::chrono::seconds(60), &loop, [&] { loop.exit(1); });
    return loop.exec() == 0;
}

/// A string for each line, such as "1|a|NULL". Rows that only linger are left out.
QStringList shown_rows(const ResultModel& model);
/// Every line, after its gutter's mark if it has one: "− 1|a".
QStringList marked_rows(const ResultModel& model);
/// Of a column of integers, counting every copy of each row.
std::int64_t column_total(const ResultModel& model, int column);
/// Waits until a result shows all that it has been sent and asked for.
[[nodiscard]] bool settle(const ResultPage& page);

/// By its accessible name. It must be there.
template <class Widget>
Widget& widget_named(const QWidget& parent, const QString& name) {
    const auto all = parent.findChildren<Widget*>();
    return **std::ranges::find(all, name, &QWidget::accessibleName);
}
/// The visible button with that text or accessible name. It must be there.
QAbstractButton& button_in(const QWidget& parent, const QString& name);
void click(const QWidget& parent, const QString& name);
/// Opens a widget's context menu at a point, and chooses from it.
void choose_from_menu(QWidget& widget, QPoint point, const QString& entry);
/// Opens a chip's menu, and chooses from it.
void choose_from_chip(const QAbstractButton& chip, const QString& entry);
/// Presses that button of the next message box that waits for an answer, and then calls `then`.
void answer_next_question(const QString& button, const std::function<void()>& then = [] {});
/// Such as "a=1 b=2", with each series after its name if there are several.
QString plotted_points(const ChartData& data);
/// Answers the next file dialog.
void choose_next_file(const QString& path);
QByteArray contents_of(const QString& path);

/// Every model in the window is watched by a QAbstractItemModelTester.
class Desk {
public:
    /// With no folder, it remembers nothing from other desks. With no workspace, its database is in memory.
    explicit Desk(const QString& settings_folder = {}, const QString& workspace = {});

    Workbench& workbench() { return workbench_; }
    MainWindow& window() { return workbench_.window(); }
    const Panels& panels() const { return workbench_.panels(); }
    const api::Overview& overview() const { return *workbench_.feed().latest(); }
    SqlEditor& editor() const { return *panels().editors->current(); }
    ResultPage& result() const { return *panels().results->current(); }
    QString log() const { return panels().log->toPlainText(); }
    /// The inspector's visible boxes, a line each: "title | body | data".
    QString explanations() const;

    /// Offscreen, no window manager does this when a dialog closes.
    void activate();
    /// To whichever widget has the focus.
    void press(QKeyCombination keys);
    void keys(const QString& text);
    /// Into a new script.
    void type(const QString& text);
    void trigger(ActionId id) { window().action_list()[id]->trigger(); }
    /// Presses the keys, and waits for what they start to finish or go live.
    [[nodiscard]] bool run(QKeyCombination keys = Qt::CTRL | Qt::Key_Return);
    /// Opens a script and runs all of it.
    [[nodiscard]] bool run_script(const QString& text);

    /// Waits for the current result to show its first rows.
    [[nodiscard]] bool wait_for_snapshot() const;
    /// Waits for a subscription to show its next change.
    [[nodiscard]] static bool wait_for_change(const ResultPage& page, const QStringList& from);
    [[nodiscard]] bool wait_for_overview(const std::function<bool()>& done) const;
    /// Waits until the window has been told of all that the statements so far have done.
    [[nodiscard]] bool catch_up();
    /// Waits for the catalog to list an object, and gives its place.
    QModelIndex wait_for_entry(const QString& name) const;
    /// Selects it in the catalog.
    void select(const QString& name) const;

    QString path_of(const QString& name) const { return folder_.filePath(name); }
    /// Appends to a file in a temporary folder, and gives its path.
    QString append_to_file(const QString& name, const QByteArray& bytes) const;

private:
    QTemporaryDir folder_;
    std::unique_ptr<api::Engine> engine_;
    Workbench workbench_;
};

/// A manual source `s (id, n)` that changes at 2, 5 and 8, and is complete before 10.
inline constexpr const char* kLedger = R"(
CREATE SOURCE s (id int, n int) FROM MANUAL;
CALL tideline.emit('s', '{"id": 1, "n": 10}', 2, 1);
CALL tideline.emit('s', '{"id": 2, "n": 20}', 5, 1);
CALL tideline.emit('s', '{"id": 1, "n": 10}', 8, -1);
CALL tideline.emit('s', '{"id": 3, "n": 30}', 8, 1);
CALL tideline.advance('s', 10);
)";

}  // namespace tideline::widgets
