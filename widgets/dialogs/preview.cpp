#include "dialogs/preview.h"

#include <QBoxLayout>
#include <QFileInfo>

#include "bridge/sql_text.h"
#include "theme/wording.h"

namespace tideline::widgets {

std::shared_ptr<api::Engine> start_scratch_engine(const api::Overview& workspace) {
    const QFileInfo file(QString::fromStdString(workspace.workspace));
    return freed_in_background(api::Engine::start(file.canonicalPath().toStdString()));
}

Preview::Preview(PanelContext& context) : context_(context), card_(new Card({}, placeholder_)) {
    placeholder_->setAlignment(Qt::AlignCenter);
    card_->setMinimumHeight(150);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(remark_);
    layout->addWidget(card_, 1);
}

Preview::~Preview() = default;

void Preview::start(const PreviewPlan& plan) {
    clear(tr("Reading…"));
    if (plan.definition.empty()) return show_rows(context_, plan.query);
    scratch_engine_ = start_scratch_engine(context_.overview());
    scratch_ = std::make_unique<PanelContext>(*scratch_engine_);
    connect(&scratch_->feed, &OverviewFeed::updated, this, &Preview::show_source);
    creating_.ask(*scratch_engine_, {plan.definition}, [this](const Answer& answer) {
        if (answer.failure) return remark_on(explain_failure(*answer.failure));
        notices_ = answer.notices;
        show_source();
    });
}

void Preview::clear(const QString& reason) {
    page_.reset();
    statement_.reset();
    notices_.reset();
    creating_.cancel();
    scratch_.reset();
    scratch_engine_.reset();
    remark_->explain({});
    remark_->hide();
    placeholder_->setText(reason);
    placeholder_->show();
}

void Preview::show_source() {
    constexpr qsizetype kMostLines = 8;
    const api::Object* shown = nullptr;
    QStringList relations;
    const std::set<api::Id> hidden = hidden_parts(scratch_->overview());
    for (const api::Object& object : scratch_->overview().objects) {
        if (object.columns.empty() || hidden.contains(object.id)) continue;
        shown = &object;
        relations << display_name(object);
    }
    if (shown == nullptr || !notices_) return;

    QStringList columns;
    for (const auto& [name, type] : shown->columns)
        columns << QString::fromStdString(name) + ' ' + QString::fromStdString(type);
    QStringList lines = notices_->mid(0, kMostLines);
    if (notices_->size() > kMostLines) lines << tr("… and %1 more").arg(notices_->size() - kMostLines);
    if (relations.size() > 1) lines << tr("It makes %1. Below is the last.").arg(relations.join(", "));
    if (is_in_trouble(*shown))
        remark_on({Ink::Bad, shown->status == "failed" ? tr("It has failed") : tr("It has stalled"),
                   QString::fromStdString(shown->error)});
    else
        remark_on(
            {Ink::Accent, tr("What was detected"), lines.join('\n'), shortened(columns.join(", "), 400)});
    if (!statement_) show_rows(*scratch_, "SUBSCRIBE " + sql_name(*shown));
}

void Preview::show_rows(PanelContext& context, const std::string& statement) {
    statement_ = std::make_shared<Statement>(statement);
    connect(statement_.get(), &Statement::started, this, [this, &context](const api::Started& result) {
        page_ = std::make_unique<ResultPage>(context, statement_, result);
        page_->bar().hide();
        placeholder_->hide();
        card_->layout()->addWidget(page_.get());
        connect(page_.get(), &ResultPage::refreshed, this, &Preview::changed);
    });
    connect(statement_.get(), &Statement::state_changed, this, [this] {
        if (!page_ && statement_->state() == Statement::State::Failed)
            remark_on(explain_failure(statement_->failure()));
    });
    const std::shared_ptr<api::Session> session =
        context.engine.connect(scratch_ ? api::Listing::Listed : api::Listing::Unlisted);
    session->execute(use_working_cluster(context.overview(), "main"), [](const api::Event& /*event*/) {});
    statement_->start(session);
}

void Preview::remark_on(const Explanation& remark) {
    remark_->explain(remark);
    remark_->show();
    if (remark.ink == Ink::Bad) placeholder_->setText(tr("There is nothing to preview."));
    emit changed();
}

}  // namespace tideline::widgets
