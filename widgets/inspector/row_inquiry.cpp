#include "inspector/row_inquiry.h"

#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr qsizetype kUpdatesListed = 6;

}  // namespace

RowInquiry::RowInquiry(PanelContext& context, const api::Started& result, const Line& line, SheetPart part)
    : Inquiry(tr("Why did this row change?")),
      overview_(context.feed.latest()),
      result_(result),
      line_(line),
      upstream_(upstream_of(*overview_, result.dependencies)),
      probe_(context) {
    const std::size_t columns = (part == SheetPart::Rows ? row_columns(result) : result.columns).size();
    values_ = brief_values(*line.row.rows, line.row.index, columns);
    if (line.time == 0) {
        report(
            {{Ink::Accent, tr("It has not changed in this table"),
              tr("It has been there since the first time that the table shows. Move the time cursor back to "
                 "find when it came."),
              values_.join(", ")}},
            true);
        return;
    }
    hold_ = context.engine.hold(result.timeline, line.time - 1, "an explanation");
    connect(&probe_, &UpdateProbe::progressed, this, &RowInquiry::gather);
    probe_.start(upstream_, {line.time}, result.cluster);
    gather();
}

Explanation RowInquiry::describe_change() const {
    const QString time = format_time(line_.time, result_.unix_milliseconds);
    QString title = tr("It changed at %1");
    if (!result_.enveloped && line_.before == 0 && line_.copies > 0) title = tr("It was added at %1");
    if (!result_.enveloped && line_.copies <= 0) title = tr("It was removed at %1");
    Explanation change{Ink::Accent, title.arg(time), {}, values_.join(", ")};
    if (probe_.is_complete() && !has_changed(result_.dependencies))
        change.body =
            tr("Nothing that the query reads changed then. Time passed a condition on mz_now(), or a "
               "definition was replaced.");
    return change;
}

Explanation RowInquiry::describe_step(const api::Object& object, const Updates& updates) const {
    if (!updates.problem.isEmpty())
        return {Ink::Text, display_name(object), tr("It cannot be read there: %1").arg(updates.problem)};

    Explanation step{Ink::Text, display_name(object) + "  " + updates.tally()};
    QStringList causes;
    for (const api::Id id : object.dependencies) {
        if (const api::Object* input = find_object(*overview_, id); input != nullptr && has_changed({id}))
            causes << display_name(*input);
    }
    if (is_root(object))
        step.body = tr("These came into the %1.").arg(format_kind(object.kind));
    else if (causes.isEmpty())
        step.body = tr("None of its inputs changed. Time passed its condition on mz_now().");
    else
        step.body = tr("From the changes in %1.").arg(QLocale(QLocale::English).createSeparatedList(causes));

    Updates likeliest = updates;
    if (std::ssize(updates.samples) > kUpdatesListed) {
        std::ranges::stable_sort(likeliest.samples, std::greater(), [this](const Updates::Sample& sample) {
            return std::ranges::count_if(sample.values,
                                         [this](const QString& value) { return values_.contains(value); });
        });
        step.body += ' ' + tr("Those that share most values with the row come first.");
    }
    step.data = likeliest.listing(kUpdatesListed);
    return step;
}

/// What could not be read may have.
bool RowInquiry::has_changed(const std::vector<api::Id>& objects) const {
    return std::ranges::any_of(objects, [this](api::Id id) {
        const Updates* updates = probe_.updates_of(id);
        return updates == nullptr || !updates->empty() || !updates->problem.isEmpty();
    });
}

void RowInquiry::gather() {
    std::vector<Explanation> findings{describe_change()};
    if (!probe_.is_complete()) {
        findings.push_back({Ink::Text, tr("Reading its inputs at that time…")});
        return report(std::move(findings), false);
    }
    QStringList unchanged;
    for (const api::Object& object : overview_->objects) {
        const Updates* updates = probe_.updates_of(object.id);
        if (updates == nullptr) continue;
        if (has_changed({object.id}))
            findings.push_back(describe_step(object, *updates));
        else
            unchanged << display_name(object);
    }
    if (!unchanged.isEmpty()) findings.push_back({Ink::Text, tr("Unchanged then"), unchanged.join(", ")});
    hold_.reset();
    report(std::move(findings), true);
}

}  // namespace tideline::widgets
