#include "desk.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QMenu>
#include <QTest>
#include <QToolButton>

namespace tideline::widgets {
namespace {

QString row_text(const ResultModel& model, int row) {
    QStringList cells;
    for (int column = 0; column < model.columnCount(); ++column)
        cells << model.index(row, column).data().toString();
    return cells.join('|');
}

}  // namespace

QStringList shown_rows(const ResultModel& model) {
    QStringList rows;
    for (int row = 0; row < model.rowCount(); ++row) {
        if (model.line(row).copies != 0) rows << row_text(model, row);
    }
    return rows;
}

QStringList marked_rows(const ResultModel& model) {
    QStringList rows;
    for (int row = 0; row < model.rowCount(); ++row)
        rows << (model.headerData(row, Qt::Vertical).toString() + ' ' + row_text(model, row)).trimmed();
    return rows;
}

bool settle(const ResultPage& page) {
    const ResultSource& source = page.source();
    return wait_until(&page, &ResultPage::refreshed, [&] {
        return source.past_failure() || (source.sheet()->is_loaded() && !source.behind());
    });
}

std::int64_t column_total(const ResultModel& model, int column) {
    std::int64_t total = 0;
    for (int row = 0; row < model.rowCount(); ++row)
        total += model.line(row).copies * model.index(row, column).data().toInt();
    return total;
}

QAbstractButton& button_in(const QWidget& parent, const QString& name) {
    for (QAbstractButton* button : parent.findChildren<QAbstractButton*>()) {
        if (button->isVisible() && (button->text().remove('&') == name || button->accessibleName() == name))
            return *button;
    }
    qFatal("There is no button \"%s\"", qPrintable(name));
}

void click(const QWidget& parent, const QString& name) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QTest::mouseClick(&button_in(parent, name), Qt::LeftButton);
}

void choose_from_menu(QWidget& widget, QPoint point, const QString& entry) {
    // A newer Qt's menu takes a click only if the pointer has moved since it opened, so Qt must know where it
    // was.
    QTest::mouseMove(widget.window()->windowHandle(), widget.mapTo(widget.window(), point));
    QContextMenuEvent event(QContextMenuEvent::Mouse, point, widget.mapToGlobal(point));
    QApplication::sendEvent(&widget, &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QVERIFY(menu != nullptr);
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, entry, &QAction::text);
    QVERIFY2(action != actions.end(), qPrintable(entry));
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
}

void choose_from_chip(const QAbstractButton& chip, const QString& entry) {
    QMenu* menu = static_cast<const QToolButton&>(chip).menu();
    emit menu->aboutToShow();
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, entry, &QAction::text);
    QVERIFY2(action != actions.end(), qPrintable(entry));
    (*action)->trigger();
}

void answer_next_question(const QString& button, const std::function<void()>& then) {
    QTimer::singleShot(0, [button, then] {
        const QWidget* question = QApplication::activeModalWidget();
        QVERIFY(question != nullptr);
        button_in(*question, button).click();
        then();
    });
}

QString plotted_points(const ChartData& data) {
    QStringList texts;
    for (const Series& series : data.series) {
        if (data.series.size() > 1) texts << series.name + ':';
        for (const Series::Point& point : series.points)
            texts << point.label + '=' + QString::number(point.y);
    }
    return texts.join(' ');
}

void choose_next_file(const QString& path) {
    QTimer::singleShot(0, [path] {
        QDialog* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
        dialog->accept();
    });
}

QByteArray contents_of(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

Desk::Desk(const QString& settings_folder, const QString& workspace)
    : engine_(workspace.isEmpty() ? api::Engine::start()
                                  : api::Engine::open(workspace.toStdString(), api::Consent::Ask)),
      workbench_(*engine_, settings_folder.isEmpty() ? folder_.filePath("settings") : settings_folder) {
    new QAbstractItemModelTester(&panels().catalog->model(), &workbench_);
    QObject::connect(panels().results, &ResultPanel::page_added, &workbench_, [](const ResultPage* page) {
        for (auto* model : page->findChildren<ResultModel*>()) new QAbstractItemModelTester(model, model);
    });
    window().resize(1366, 768);
    window().show();
    activate();
}

QString Desk::explanations() const {
    QStringList lines;
    for (const Callout* box : panels().inspector->findChildren<Callout*>()) {
        if (!box->isHidden()) lines << box->title() + " | " + box->body() + " | " + box->explanation().data;
    }
    return lines.join('\n');
}

void Desk::activate() {
    QCoreApplication::processEvents();
    window().activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&window()));
}

void Desk::press(QKeyCombination keys) {
    QWidget* focus = window().focusWidget();
    QTest::keyClick(focus != nullptr ? focus : &window(), keys.key(), keys.keyboardModifiers());
}

void Desk::keys(const QString& text) {
    for (const QChar character : text) {
        if (character == '\n')
            press(Qt::Key_Return);
        else
            QTest::sendKeyEvent(QTest::Click, window().focusWidget(), Qt::Key_unknown, character, {});
    }
}

void Desk::type(const QString& text) {
    press(Qt::CTRL | Qt::Key_N);
    keys(text);
}

bool Desk::run(QKeyCombination keys) {
    const StatementQueue& queue = workbench_.queue();
    bool has_ended = false;
    const QObject scope;
    QObject::connect(&queue, &StatementQueue::busy_changed, &scope, [&] { has_ended = !queue.busy(); });
    press(keys);
    return (has_ended || queue.busy()) &&
           wait_until(&queue, &StatementQueue::busy_changed, [&] { return has_ended; });
}

bool Desk::run_script(const QString& text) {
    panels().editors->add_script("test.sql", text);
    return run(Qt::CTRL | Qt::SHIFT | Qt::Key_Return);
}

bool Desk::wait_for_snapshot() const {
    const ResultPage* page = panels().results->current();
    return page != nullptr &&
           wait_until(page, &ResultPage::refreshed, [&] { return page->model().sheet()->is_loaded(); });
}

bool Desk::wait_for_change(const ResultPage& page, const QStringList& from) {
    return wait_until(&page, &ResultPage::refreshed, [&] { return shown_rows(page.model()) != from; });
}

bool Desk::wait_for_overview(const std::function<bool()>& done) const {
    return wait_until(&workbench_.feed(), &OverviewFeed::updated, done);
}

/// The engine answers in order, so whatever overview follows this answer was taken after the statements.
bool Desk::catch_up() {
    Lookup marker;
    bool has_passed = false;
    marker.ask(*engine_, {"SHOW cluster"}, [](const Answer& /*answer*/) {});
    int updates = 0;
    const QObject scope;
    QObject::connect(&workbench_.feed(), &OverviewFeed::updated, &scope,
                     [&] { updates += int{std::exchange(has_passed, !marker.busy())}; });
    return wait_for_overview([&] { return updates > 0; });
}

QModelIndex Desk::wait_for_entry(const QString& name) const {
    const CatalogModel& model = panels().catalog->model();
    const auto find = [&] {
        return model.match(model.index(0), Qt::DisplayRole, name, 1, Qt::MatchExactly).value(0);
    };
    return wait_until(&model, &CatalogModel::layoutChanged, [&] { return find().isValid(); }) ? find()
                                                                                              : QModelIndex();
}

void Desk::select(const QString& name) const {
    panels().catalog->findChild<QListView*>()->setCurrentIndex(wait_for_entry(name));
}

QString Desk::append_to_file(const QString& name, const QByteArray& bytes) const {
    QFile file(path_of(name));
    file.open(QIODevice::Append);
    file.write(bytes);
    return file.fileName();
}

}  // namespace tideline::widgets
