#include "editor/history_view.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

#include "bridge/secrets.h"
#include "editor/script_files.h"
#include "parts/controls.h"
#include "theme/theme.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr qsizetype kLongestHistory = 500;
constexpr std::size_t kLongestRemembered = 10'000;

QStringList read_history(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) return {};
    return QJsonDocument::fromJson(file.readAll()).toVariant().toStringList();
}

QStringList newest_first(const QStringList& newer, const QStringList& older) {
    QStringList all = newer + older;
    all.removeDuplicates();
    return all.mid(0, kLongestHistory);
}

}  // namespace

HistoryView::HistoryView(QString file)
    : file_(std::move(file)),
      statements_(read_history(file_)),
      search_(make_short_line_edit(tr("Search the history"))) {
    setAccessibleName(tr("History"));
    setFont(code_font(13));
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(10, 2, 0, 0);
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);

    writer_.setMaxThreadCount(1);
    flush_timer_.setSingleShot(true);
    flush_timer_.setInterval(std::chrono::seconds(1));
    connect(&flush_timer_, &QTimer::timeout, this, &HistoryView::save);
    connect(search_, &QLineEdit::textChanged, this, &HistoryView::list_matches);
    connect(search_, &QLineEdit::returnPressed, this, [this] {
        if (count() > 0) emit itemActivated(item(0));
    });
    connect(this, &QListWidget::itemActivated, this, [this](const QListWidgetItem* item) {
        emit statement_chosen(item->data(Qt::UserRole).toString());
    });
}

HistoryView::~HistoryView() {
    save();
}

void HistoryView::add(const std::string& statement) {
    if (statement.size() > kLongestRemembered) return;
    const QString text = QString::fromStdString(statement);
    statements_.removeOne(text);
    statements_.prepend(text);
    if (statements_.size() > kLongestHistory) statements_.removeLast();
    unsaved_.prepend(QString::fromStdString(without_secrets(statement)));
    if (!flush_timer_.isActive()) flush_timer_.start();
    if (isVisible()) list_matches();
}

void HistoryView::showEvent(QShowEvent* /*event*/) {
    list_matches();
}

void HistoryView::list_matches() {
    clear();
    const QStringList wanted = search_->text().split(' ', Qt::SkipEmptyParts);
    for (const QString& statement : std::as_const(statements_)) {
        if (!std::ranges::all_of(
                wanted, [&](const QString& word) { return statement.contains(word, Qt::CaseInsensitive); }))
            continue;
        auto* item = new QListWidgetItem(statement.left(300).simplified(), this);
        item->setData(Qt::UserRole, statement);
        item->setToolTip(plain_tooltip(statement));
    }
}

/// Other windows add to the same file.
void HistoryView::save() {
    if (unsaved_.isEmpty()) return;
    writer_.start([file = file_, newer = std::exchange(unsaved_, {})] {
        const QStringList all = newest_first(newer, read_history(file));
        write_private_file(file, QJsonDocument(QJsonArray::fromStringList(all)).toJson());
    });
}

}  // namespace tideline::widgets
