#include "parts/closing_box.h"

#include <QPushButton>

#include "theme/wording.h"

namespace tideline::widgets {

ClosingBox::ClosingBox(const QString& awaited, QWidget& window)
    : QMessageBox(Information, tr("Close Tideline"), awaited, NoButton, &window),
      close_anyway_(addButton(tr("Close anyway"), DestructiveRole)) {
    setTextFormat(Qt::PlainText);
    setDefaultButton(addButton(tr("Keep open"), RejectRole));
}

void ClosingBox::show_problem(const QString& problem, const QString& explanation) {
    setIcon(Warning);
    setText(problem + "\n\n" + shortened(explanation, 2000));
}

}  // namespace tideline::widgets
