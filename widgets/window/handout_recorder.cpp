#include "window/handout_recorder.h"

#include <QPlainTextEdit>

#include "theme/wording.h"
#include "window/panels.h"

namespace tideline::widgets {
namespace {

QImage picture_of(QWidget& panel) {
    if (const auto* lanes = qobject_cast<FrontierView*>(&panel)) return lanes->picture().image();
    return Picture{{},
                   panel.size(),
                   [&panel](QPainter& painter) { panel.render(&painter, {}, {}, QWidget::DrawChildren); }}
        .image();
}

StepRecord::Table record_table(const ResultPage& page) {
    constexpr std::size_t kMostRows = 12;
    // The page's own model is not kept up while it is out of sight.
    ResultModel model(page.source().result(), page.model().part());
    model.show(page.source().sheet());
    const bool has_diffs = model.part() == SheetPart::Changes;
    StepRecord::Table table;
    if (has_diffs) table.columns << "diff";
    for (int column = 0; column < model.columnCount(); ++column)
        table.columns << model.headerData(column, Qt::Horizontal).toString();
    for (int row = 0; row < model.rowCount() && table.rows.size() < kMostRows; ++row) {
        const std::int64_t copies = model.line(row).copies;
        if (copies == 0) continue;
        QStringList& cells = table.rows.emplace_back();
        if (has_diffs) cells << format_diff(copies);
        for (int column = 0; column < model.columnCount(); ++column)
            cells << model.index(row, column).data().toString();
        if (!has_diffs && copies != 1 && !cells.isEmpty()) cells.back() += ' ' + format_copies(copies);
    }
    QStringList caption{page.windowTitle(),
                        has_diffs ? QObject::tr("the latest changes") : format_row_count(model.total_rows())};
    if (!has_diffs && table.rows.size() == kMostRows &&
        model.total_rows() > static_cast<std::int64_t>(kMostRows))
        caption << QObject::tr("the first %1").arg(kMostRows);
    if (const auto time = page.source().as_of())
        caption << QObject::tr("as of %1").arg(format_time(*time, page.source().result().unix_milliseconds));
    table.caption = caption.join(" · ");
    return table;
}

}  // namespace

HandoutRecorder::HandoutRecorder(LessonRun& run, MainWindow& window) : run_(run), window_(window) {
    // The panels draw from overviews, which follow the engine by a moment.
    settling_.setSingleShot(true);
    settling_.setInterval(std::chrono::milliseconds(600));
    patience_.setSingleShot(true);
    patience_.setInterval(std::chrono::minutes(1));
    connect(&settling_, &QTimer::timeout, this, [this] {
        const QList<ResultPage*> pages = window_.panels().results->pages();
        const auto is_loading = [](const ResultPage* page) {
            return page->source().behind() && !page->source().sheet()->is_loaded();
        };
        if (std::ranges::any_of(pages, is_loading)) return settling_.start();
        record();
        play();
    });
    connect(&patience_, &QTimer::timeout, this, [this] {
        window_.panels().log->add_problem(tr("Did not save %1, since step %2 has not passed")
                                              .arg(std::exchange(path_, {}))
                                              .arg(run_.step() + 1));
    });
    connect(&run, &LessonRun::changed, this, [this] {
        if (is_due() && !settling_.isActive()) settling_.start();
    });
    connect(&run, &LessonRun::changed, this, &HandoutRecorder::play, Qt::QueuedConnection);
    connect(&run, &LessonRun::leaving_step, this, [this] {
        record();
        error_.clear();
    });
    connect(window.panels().log, &LogView::reported, this, [this](Ink ink, const QString& text) {
        if (ink == Ink::Bad) error_ = tr("Error: %1").arg(text);
    });
}

void HandoutRecorder::save(const QString& path) {
    path_ = path;
    patience_.start();
    play();
}

void HandoutRecorder::record() {
    if (!is_due()) return;
    const lessons::Script& action = run_.lesson().steps[run_.step()].action;
    StepRecord& record = records_[run_.step()];
    record.sql = QString::fromStdString(without_secrets(run_.step_sql().toStdString())).trimmed();
    if (action.is_refused) record.message = error_;
    if (action.is_upstream) record.message = run_.panel().upstream_answer().toPlainText();
    QList<QPointer<ResultPage>> pages = run_.focus().results();
    if (ResultPage* front = window_.panels().results->current();
        front != nullptr && !pages.contains(front) && front->source().result().subscription)
        pages << front;
    for (const QPointer<ResultPage>& page : std::as_const(pages)) {
        if (page && page->source().sheet()->is_loaded()) record.tables.push_back(record_table(*page));
    }
    for (QWidget* panel : run_.focus().panels()) {
        if (panel->isVisible()) record.pictures.push_back(picture_of(*panel));
    }
}

void HandoutRecorder::play() {
    if (path_.isEmpty()) return;
    if (steps_left() == 0) {
        patience_.stop();
        std::vector<StepRecord> records;
        records.reserve(records_.size());
        for (const auto& [step, record] : records_) records.push_back(record);
        const QString path = std::exchange(path_, {});
        const QString problem = save_handout(run_.lesson(), records, path);
        LogView& log = *window_.panels().log;
        return problem.isEmpty() ? log.add_success(tr("Saved %1").arg(path))
                                 : log.add_problem(tr("Did not save %1: %2").arg(path, problem));
    }
    std::size_t next = 0;
    while (records_.contains(next)) ++next;
    if (next != run_.step()) {
        patience_.start();
        run_.go_to(next);
    }
    if (!run_.was_run()) window_.action_list()[ActionId::RunStep]->trigger();
}

}  // namespace tideline::widgets
