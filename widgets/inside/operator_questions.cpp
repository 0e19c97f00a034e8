#include "inside/operator_questions.h"

#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {

Question ask_about_stage(const Stages& stages, std::size_t place) {
    using enum Question::Reading;
    const Stage& stage = stages.list.at(place);
    Question question{
        .title = stage.title,
        .emptiness = QObject::tr("Only an index, a materialized view or a check can be looked into."),
        .timeline = stages.timeline,
        .cluster = stages.cluster};
    // What an operator gives may be far more than what it keeps, so little is worked out until it is asked
    // for.
    const auto add = [&](const QString& title, const std::string& query, api::Id relation,
                         Question::Reading reading, const QString& note = {}) {
        if (!query.empty())
            question.parts.push_back(
                {title, query, relation, reading,
                 reading == Rows ? Question::Showing::Always : Question::Showing::OnceChosen, note});
    };
    if (stage.output.empty()) return question;
    for (std::size_t side = 0; side < stage.inputs.size(); ++side) {
        const Stage& input = stages.list[stage.inputs[side]];
        add(stage.inputs.size() == 1 ? QObject::tr("In") : QObject::tr("In: %1").arg(input.title),
            input.output, input.relation, Updates);
    }
    question.first = question.parts.size();
    add(QObject::tr("State"), stage.state, stage.relation, State,
        stage.is_join() ? QObject::tr("The left rows are of %1, and the right rows of %2.")
                              .arg(stage.sides[0], stage.sides[1])
                        : QString());
    add(QObject::tr("Out"), stage.output, stage.relation, Updates);
    for (qsizetype side = 0; side < std::ssize(stage.dropped); ++side) {
        if (!stage.is_join()) {
            add(QObject::tr("Dropped"), stage.dropped[side], 0, Rows);
            continue;
        }
        add(side == 0 ? QObject::tr("Dropped left") : QObject::tr("Dropped right"), stage.dropped[side], 0,
            Rows,
            QObject::tr("These rows of %1 have no match in %2.")
                .arg(stage.sides[side], stage.sides[1 - side]));
    }
    return question;
}

Question ask_about_edge(const Stage& from, const QString& to, const Span& span) {
    return {.title = from.title + " → " + to,
            .parts = {{QObject::tr("Updates"), from.output, from.relation, Question::Reading::Updates}},
            .timeline = span.timeline,
            .cluster = "main",
            .moment = span.moment};
}

Question ask_about_index(const api::Object& index) {
    return {.title = display_name(index),
            .parts = {{QObject::tr("Keys"),
                       "SELECT * FROM tideline.operator_state(" + api::quote_literal(sql_name(index)) + ')',
                       index.owner, Question::Reading::State}},
            .timeline = index.timeline,
            .cluster = index.cluster};
}

}  // namespace tideline::widgets
