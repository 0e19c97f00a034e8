#pragma once

#include <QPointer>
#include <QTimer>

#include "bridge/lookup.h"
#include "editor/completion.h"
#include "editor/signature_hint.h"
#include "time/panel_context.h"

namespace tideline::widgets {

class SqlEditor;

/// What the engine knows, brought to the editors: completions, signatures, and mistakes found as the user
/// types.
class TypingHelp : public QObject {
    Q_OBJECT

public:
    explicit TypingHelp(PanelContext& context);

    void assist(SqlEditor& editor);
    /// Without looking for mistakes, for text that need not be a whole statement.
    void complete_in(SqlEditor& editor);

signals:
    /// The statement at the caret has been looked over.
    void checked();

private:
    void offer_completions(SqlEditor& editor, bool was_asked_for);
    void check();
    void offer_hint(SqlEditor& editor) const;

    PanelContext& context_;
    std::vector<Completion> functions_;
    QHash<QString, FunctionHelp> help_;
    Lookup listing_functions_;
    QPointer<SqlEditor> edited_;
    QTimer pause_;
    Lookup checking_;
};

}  // namespace tideline::widgets
