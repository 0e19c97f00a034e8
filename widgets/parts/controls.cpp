#include "parts/controls.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "parts/labels.h"
#include "theme/theme.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

class ShortLineEdit final : public QLineEdit {
public:
    QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance(placeholderText()) + 32, QLineEdit::sizeHint().height()};
    }
};

QLineEdit* labelled(QLineEdit* field, const QString& placeholder) {
    field->setPlaceholderText(placeholder);
    field->setAccessibleName(placeholder);
    field->setFont(ui_font(13));
    return field;
}

}  // namespace

QToolButton* make_chip(const QString& text) {
    auto* chip = new QToolButton;
    chip->setObjectName("chip");
    chip->setFont(ui_font(13, QFont::Medium));
    chip->setText(text);
    chip->setFocusPolicy(Qt::TabFocus);
    return chip;
}

QToolButton* make_menu_chip(const QString& name, std::function<void(QMenu&)> fill) {
    QToolButton* chip = make_chip(name + " ▾");
    auto* menu = new QMenu(chip);
    chip->setAccessibleName(name);
    chip->setMenu(menu);
    chip->setPopupMode(QToolButton::InstantPopup);
    QObject::connect(menu, &QMenu::aboutToShow, chip, [menu, fill = std::move(fill)] {
        menu->clear();
        fill(*menu);
    });
    return chip;
}

void set_chip_choice(QToolButton& chip, const QString& choice) {
    chip.setText(plain_title(shortened(choice, 24)) + " ▾");
}

void add_choice(QMenu& menu, const QString& text, bool is_chosen, std::function<void()> choose) {
    QAction* action = menu.addAction(plain_title(text), &menu, std::move(choose));
    action->setCheckable(true);
    action->setChecked(is_chosen);
}

QLineEdit* make_line_edit(const QString& placeholder) {
    return labelled(new QLineEdit, placeholder);
}

QLineEdit* make_short_line_edit(const QString& placeholder) {
    QLineEdit* field = labelled(new ShortLineEdit, placeholder);
    field->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return field;
}

QComboBox* make_combo(const QString& name) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setFont(ui_font(13));
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(2);
    box->setItemDelegate(new QStyledItemDelegate(box));  // The default one ignores style sheets.
    return box;
}

QPlainTextEdit* make_text_view(const QString& name, const QFont& font) {
    auto* view = new QPlainTextEdit;
    view->setAccessibleName(name);
    view->setReadOnly(true);
    view->setFont(font);
    return view;
}

QDialogButtonBox* make_dialog_buttons(QDialog& dialog) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return buttons;
}

QScrollArea* make_scrolling_form(QFormLayout* rows) {
    auto* body = new QWidget;
    body->setLayout(rows);
    rows->setContentsMargins(0, 0, 6, 0);
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(body);
    return scroller;
}

void lay_out_row_form(QDialog& dialog, const QString& introduction, QFormLayout* rows,
                      std::initializer_list<QWidget*> footer) {
    auto* layout = new QVBoxLayout(&dialog);
    layout->addWidget(make_paragraph(ui_font(13), Ink::Muted, introduction));
    layout->addWidget(make_scrolling_form(rows), 1);
    for (QWidget* part : footer) layout->addWidget(part);
    dialog.resize(480, std::min(rows->sizeHint().height() + 90 + 40 * static_cast<int>(footer.size()), 560));
    if (auto* first = dialog.findChild<QLineEdit*>()) first->setFocus();
}

Segments::Segments(const QStringList& labels) : buttons_(new QButtonGroup(this)) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    for (const QString& label : labels) {
        QToolButton* chip = make_chip(label);
        chip->setCheckable(true);
        buttons_->addButton(chip, layout->count());
        layout->addWidget(chip);
    }
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    set_current(0);
    connect(buttons_, &QButtonGroup::idToggled, this, [this](int index, bool is_checked) {
        if (is_checked) emit chosen(index);
    });
}

int Segments::current() const {
    return buttons_->checkedId();
}

void Segments::set_current(int index) {
    buttons_->button(index)->setChecked(true);
}

void Segments::set_available(int index, bool available) {
    buttons_->button(index)->setHidden(!available);
}

}  // namespace tideline::widgets
