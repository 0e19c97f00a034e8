#include "window/command_palette.h"

#include <QApplication>
#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>

#include "parts/controls.h"
#include "theme/theme.h"

namespace tideline::widgets {
namespace {

/// Lower is better: the whole query at a word's start, then anywhere, then its letters in order.
std::optional<int> match_cost(const QString& name, const QString& query) {
    if (const qsizetype at = name.indexOf(query, 0, Qt::CaseInsensitive); at >= 0)
        return at == 0 || name[at - 1] == ' ' ? 0 : 1;
    int gaps = 0;
    qsizetype next = 0;
    for (const QChar letter : query) {
        const qsizetype at = name.indexOf(letter, next, Qt::CaseInsensitive);
        if (at < 0) return std::nullopt;
        gaps += int{at != next};
        next = at + 1;
    }
    return 1 + gaps;
}

}  // namespace

CommandPalette::CommandPalette(std::vector<Command> commands, QWidget& window)
    : QFrame(&window),
      commands_(std::move(commands)),
      query_(make_line_edit(tr("Type a command, or an object's name"))),
      list_(new QTreeWidget),
      focus_before_(window.focusWidget()) {
    setObjectName("palette");
    query_->setFont(ui_font());
    query_->installEventFilter(this);
    list_->setAccessibleName(tr("Commands"));
    list_->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setFocusProxy(query_);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->setColumnWidth(1, 160);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(query_);
    layout->addWidget(list_);

    connect(query_, &QLineEdit::textChanged, this, &CommandPalette::list_matches);
    connect(query_, &QLineEdit::returnPressed, this, &CommandPalette::run_current);
    connect(list_, &QTreeWidget::itemClicked, this, &CommandPalette::run_current);
    list_matches();
    setGeometry((window.width() - 600) / 2, 64, 600, 400);
    show();
    query_->setFocus();
}

bool CommandPalette::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut && isVisible()) {
        focus_before_.clear();
        dismiss();
    }
    if (event->type() != QEvent::KeyPress) return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    const int count = list_->topLevelItemCount();
    if (key == Qt::Key_Escape)
        dismiss();
    else if ((key == Qt::Key_Up || key == Qt::Key_Down) && count > 0)
        list_->setCurrentItem(
            list_->topLevelItem((list_->currentIndex().row() + (key == Qt::Key_Up ? count - 1 : 1)) % count));
    else
        return false;
    return true;
}

void CommandPalette::list_matches() {
    std::vector<std::pair<int, int>> matches;
    for (int index = 0; index < std::ssize(commands_); ++index) {
        if (const auto cost = match_cost(commands_[index].name, query_->text().trimmed()))
            matches.emplace_back(*cost, index);
    }
    std::ranges::sort(matches);
    list_->clear();
    for (const auto& [cost, index] : matches) {
        auto* item = new QTreeWidgetItem(list_, {commands_[index].name, commands_[index].aside});
        item->setData(0, Qt::UserRole, index);
        item->setForeground(1, theme().muted);
        item->setFont(1, ui_font(12));
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    }
    list_->setCurrentItem(list_->topLevelItem(0));
}

void CommandPalette::run_current() {
    const QTreeWidgetItem* item = list_->currentItem();
    if (item == nullptr) return;
    // Later, since the command may run an event loop in which this is deleted.
    QMetaObject::invokeMethod(parent(), commands_[item->data(0, Qt::UserRole).toInt()].run,
                              Qt::QueuedConnection);
    dismiss();
}

void CommandPalette::dismiss() {
    query_->removeEventFilter(this);
    if (focus_before_) focus_before_->setFocus();
    hide();
    deleteLater();
}

}  // namespace tideline::widgets
