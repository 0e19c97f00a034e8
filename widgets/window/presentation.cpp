#include "window/presentation.h"

#include <QApplication>

#include "parts/canvas.h"
#include "window/panels.h"

namespace tideline::widgets {
namespace {

constexpr double kPresentedScale = 1.3;
constexpr const char* kUsualFont = "usualFont";
constexpr const char* kUsualHeight = "usualHeight";

/// Whether it is a part of something that sizes its own parts.
bool is_sized_by_its_parent(const QWidget& widget) {
    // An editor's errors and hints are widgets of their own.
    if (qobject_cast<const QLabel*>(&widget) != nullptr) return false;
    for (const QWidget* outer = widget.parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (qobject_cast<const SqlEditor*>(outer) != nullptr ||
            qobject_cast<const ResultTable*>(outer) != nullptr)
            return true;
    }
    return false;
}

void scale_font(QWidget& widget, double scale) {
    if (!widget.property(kUsualFont).isValid()) widget.setProperty(kUsualFont, widget.font());
    auto font = widget.property(kUsualFont).value<QFont>();
    font.setPointSizeF(font.pointSizeF() * scale);
    if (font != widget.font()) widget.setFont(font);
}

/// A height that was fixed for the usual type would slice the larger.
void scale_fixed_height(QWidget& widget, double scale) {
    if (widget.minimumHeight() != widget.maximumHeight()) return;
    if (!widget.property(kUsualHeight).isValid()) widget.setProperty(kUsualHeight, widget.minimumHeight());
    widget.setFixedHeight(qRound(widget.property(kUsualHeight).toInt() * scale));
}

}  // namespace

Presentation::Presentation(MainWindow& window) : window_(window) {
    window.action_list().on(ActionId::Present, this, &Presentation::present);
}

bool Presentation::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Show && watched->isWidgetType())
        resize(*static_cast<QWidget*>(watched), true);
    return false;
}

void Presentation::present(bool is_on) {
    window_.set_presenting(is_on);
    if (is_on)
        qApp->installEventFilter(this);
    else
        qApp->removeEventFilter(this);
    for (QWidget* widget : window_.findChildren<QWidget*>()) resize(*widget, is_on);
}

void Presentation::resize(QWidget& widget, bool is_large) const {
    if (widget.window() != &window_ || is_sized_by_its_parent(widget)) return;
    const double scale = is_large ? kPresentedScale : 1;
    scale_fixed_height(widget, scale);
    if (auto* editor = qobject_cast<SqlEditor*>(&widget)) {
        editor->zoomTo(is_large ? 2 : 0);
    } else if (auto* table = qobject_cast<ResultTable*>(&widget)) {
        table->set_large(is_large);
    } else if (auto* canvas = qobject_cast<Canvas*>(&widget)) {
        canvas->magnify(scale);
    } else if (widget.testAttribute(Qt::WA_SetFont) || widget.children().isEmpty() ||
               widget.inherits("QAbstractItemView") || widget.inherits("QTabBar")) {
        // Not the mere containers, whose font might be inherited and so enlarged twice.
        scale_font(widget, scale);
    }
}

}  // namespace tideline::widgets
