#include "help/help_window.h"

#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPointer>
#include <QRegularExpression>
#include <QScreen>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "parts/controls.h"
#include "parts/markdown.h"
#include "theme/theme.h"

namespace tideline::widgets {
namespace {

class ManualBrowser final : public QTextBrowser {
public:
    QVariant loadResource(int /*type*/, const QUrl& name) override {
        return QImage(":/docs/" + name.fileName());
    }
};

/// As a link names it.
QString anchor_of(const QString& heading) {
    static const QRegularExpression punctuation(R"([^\w\- ])");
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

}  // namespace

HelpWindow::HelpWindow(Manual manual, QWidget* parent)
    : QDialog(parent),
      manual_(std::move(manual)),
      search_(make_line_edit(tr("Search the manual"))),
      list_(new QListWidget),
      text_(new ManualBrowser) {
    setWindowTitle(tr("Tideline's manual"));
    list_->setAccessibleName(tr("Contents"));
    list_->setWordWrap(true);
    list_->setSpacing(2);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    text_->setAccessibleName(tr("Page"));
    text_->setOpenLinks(false);
    auto* layout = new QGridLayout(this);
    layout->addWidget(search_, 0, 0);
    layout->addWidget(list_, 1, 0);
    layout->addWidget(text_, 0, 1, 2, 1);
    layout->setColumnStretch(0, 1);
    layout->setColumnStretch(1, 3);
    resize(QSize(1100, 760).boundedTo(screen()->availableSize() - QSize(40, 80)));

    connect(search_, &QLineEdit::textChanged, this, &HelpWindow::list_entries);
    connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0) show_page(entries_[row].page, entries_[row].heading, entries_[row].text);
    });
    connect(text_, &QTextBrowser::anchorClicked, this, &HelpWindow::follow_link);
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this,
            [this] { show_page(std::exchange(page_, {})); });
    list_entries();
}

void HelpWindow::show_page(const QString& name, const QString& heading, const QString& text) {
    const Manual::Page* page = manual_.find(name);
    if (page == nullptr) return;
    if (std::exchange(page_, name) != name) {
        // Filled before it is shown, since each of its many cells would have it laid out again.
        auto* filled = new QTextDocument(text_);
        filled->setUndoRedoEnabled(false);
        filled->setDefaultFont(text_->font());
        filled->setDocumentMargin(16);
        set_markdown(*filled, QString(page->markdown).replace("<br>", "<br/>"), true);
        fit_pictures(*filled, width() * 3 / 4 - 80);
        const QPointer<QTextDocument> earlier = text_->document();
        text_->setDocument(filled);
        delete earlier;
    }
    QTextDocument& document = *text_->document();
    QTextCursor place(&document);
    for (QTextBlock block = document.begin(); block.isValid() && place.atStart(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 1 && anchor_of(block.text()) == anchor_of(heading))
            place = QTextCursor(block);
    }
    // A function's entry starts its line, and another's name may end with its own.
    const QString pattern = (text.endsWith('(') ? "(^|\\x{2028})" : "") + QRegularExpression::escape(text);
    if (const QTextCursor found =
            document.find(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption), place);
        !text.isEmpty() && !found.isNull())
        place = found;
    text_->setTextCursor(place);
    text_->verticalScrollBar()->setValue(text_->verticalScrollBar()->value() + text_->cursorRect().top() -
                                         (place.hasSelection() ? 80 : 16));
}

bool HelpWindow::search(const QString& words) {
    search_->setText(words);
    search_->setFocus();
    search_->selectAll();
    if (!words.isEmpty() && !entries_.empty())
        show_page(entries_.front().page, entries_.front().heading, entries_.front().text);
    return !words.isEmpty() && !entries_.empty();
}

void HelpWindow::list_entries() {
    list_->setCurrentRow(-1);
    list_->clear();
    const bool is_searching = !search_->text().trimmed().isEmpty();
    entries_ = manual_.search(search_->text());
    for (std::size_t page = 0; !is_searching && page < manual_.pages().size(); ++page)
        entries_.push_back({.page = manual_.pages()[page].name, .label = manual_.pages()[page].title});
    for (const Manual::Hit& entry : entries_) list_->addItem(entry.label);
    if (entries_.empty())
        (new QListWidgetItem(tr("No page has those words."), list_))->setFlags(Qt::NoItemFlags);
    else if (is_searching)
        list_->setCurrentRow(0);
}

void HelpWindow::follow_link(const QUrl& link) {
    if (link.isRelative()) show_page(link.path().isEmpty() ? page_ : link.path(), link.fragment());
}

}  // namespace tideline::widgets
