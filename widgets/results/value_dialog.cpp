#include "results/value_dialog.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QPushButton>

#include "parts/controls.h"
#include "parts/labels.h"
#include "theme/wording.h"

namespace tideline::widgets {

QString indented_json(const QString& json) {
    constexpr int kDeepestIndent = 40;
    QString text;
    int depth = 0;
    bool in_string = false;
    bool wants_line = false;
    const auto new_line = [&] { text += '\n' + QString(2 * std::clamp(depth, 0, kDeepestIndent), ' '); };
    for (qsizetype at = 0; at < json.size(); ++at) {
        const QChar next = json[at];
        if (in_string) {
            text += next == '\\' ? json.mid(at++, 2) : next;
            in_string = next != '"';
        } else if (next == '}' || next == ']') {
            --depth;
            if (!std::exchange(wants_line, false)) new_line();
            text += next;
        } else if (!next.isSpace()) {
            if (wants_line) new_line();
            text += next == ':' ? QString(": ") : next;
            in_string = next == '"';
            depth += int{next == '{' || next == '['};
            wants_line = next == '{' || next == '[' || next == ',';
        }
    }
    return text;
}

ValueDialog::ValueDialog(const api::ResultColumn& column, const std::optional<std::string>& value,
                         QWidget* parent)
    : QDialog(parent) {
    constexpr qsizetype kLongestShown = 200'000;
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(QString::fromStdString(column.name));
    const QString whole = QString::fromStdString(value.value_or(""));
    const QString start = whole.left(kLongestShown);

    QPlainTextEdit* text = make_text_view(tr("Value"), code_font(13));
    text->setPlainText(column.category == api::ResultColumn::Category::Json ? indented_json(start) : start);
    text->setPlaceholderText(value ? tr("Empty") : "NULL");
    QString facts = QString::fromStdString(column.type);
    if (value) facts += " · " + format_bytes(value->size());
    if (start.size() < whole.size()) facts += " · " + tr("only its start is shown; Copy takes all of it");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons->addButton(tr("Copy"), QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
            [whole] { QGuiApplication::clipboard()->setText(whole); });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(make_label(ui_font(13), Ink::Muted, facts));
    layout->addWidget(text, 1);
    layout->addWidget(buttons);
    resize(560, 420);
}

}  // namespace tideline::widgets
