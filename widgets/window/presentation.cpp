#include "window/presentation.h"

#include <QApplication>

#include "lessons/lesson_panel.h"
#include "parts/canvas.h"
#include "window/panels.h"

namespace tideline::widgets {
namespace {

constexpr double kPresentedScale = 1.3;
constexpr const char* kUsualFont = "usualFont";

/// Whether it is a part of something that sizes its own parts, or that has no room to grow.
bool keeps_its_size(const QWidget& widget) {
    for (const QWidget* outer = &widget; outer != nullptr; outer = outer->parentWidget()) {
        if (dynamic_cast<const LessonPanel*>(outer) != nullptr || outer->inherits("QToolBar") ||
            outer->inherits("QMenuBar") || outer->inherits("QStatusBar"))
            return true;
        const bool sizes_itself = qobject_cast<const SqlEditor*>(outer) != nullptr ||
                                  qobject_cast<const ResultTable*>(outer) != nullptr;
        if (sizes_itself && outer != &widget) return true;
    }
    return false;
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
    window_.setWindowState(window_.windowState().setFlag(Qt::WindowFullScreen, is_on));
    if (is_on)
        qApp->installEventFilter(this);
    else
        qApp->removeEventFilter(this);
    for (QWidget* widget : window_.findChildren<QWidget*>()) resize(*widget, is_on);
}

void Presentation::resize(QWidget& widget, bool is_large) const {
    const QVariant usual = widget.property(kUsualFont);
    if (usual.isValid() == is_large || (is_large && (widget.window() != &window_ || keeps_its_size(widget))))
        return;
    widget.setProperty(kUsualFont, is_large ? QVariant(widget.font()) : QVariant());
    if (auto* editor = qobject_cast<SqlEditor*>(&widget)) {
        editor->zoomTo(is_large ? 5 : 0);
    } else if (auto* table = qobject_cast<ResultTable*>(&widget)) {
        table->set_large(is_large);
    } else if (auto* canvas = qobject_cast<Canvas*>(&widget)) {
        canvas->magnify(is_large ? kPresentedScale : 1);
    } else if (widget.testAttribute(Qt::WA_SetFont) || widget.children().isEmpty() ||
               widget.inherits("QAbstractItemView") || widget.inherits("QTabBar")) {
        // Not the mere containers, whose font might be inherited and so enlarged twice.
        QFont font = is_large ? widget.font() : usual.value<QFont>();
        if (is_large) font.setPointSizeF(font.pointSizeF() * kPresentedScale);
        widget.setFont(font);
    }
}

}  // namespace tideline::widgets
