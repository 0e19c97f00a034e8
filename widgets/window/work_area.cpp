#include "window/work_area.h"

#include <QApplication>
#include <QJsonArray>
#include <QMenu>
#include <QPainter>
#include <QSplitter>
#include <numeric>

#include "parts/card.h"
#include "parts/controls.h"
#include "parts/tool_tabs.h"

namespace tideline::widgets {
namespace {

constexpr std::array kLayoutKeys{"write", "debug", "dashboard", "short debug"};
constexpr std::size_t kShortDebug = 3;
constexpr int kLeastHeightForFourRows = 800;
/// A layout's shares are multiplied by this, so that a splitter's position is kept to the pixel.
constexpr int kShareScale = 1000;

/// All of its areas, each before its parts.
template <class AnyArea>
std::vector<AnyArea*> areas_of(AnyArea& area) {
    std::vector<AnyArea*> all{&area};
    for (AnyArea& part : area.parts) std::ranges::copy(areas_of(part), std::back_inserter(all));
    return all;
}

Area* card_holding(Area& layout, const QWidget* panel) {
    const auto holds = [panel](const QWidget* page) {
        return page != nullptr && panel != nullptr && page->isAncestorOf(panel);
    };
    for (Area* area : areas_of(layout)) {
        if (std::ranges::any_of(area->pages, holds, &Area::Page::widget) ||
            std::ranges::any_of(area->pages, holds, &Area::Page::tools) || holds(area->footer))
            return area;
    }
    return nullptr;
}

/// Each takes the other's place and size.
void swap_cards(Area& first, Area& second) {
    std::swap(first, second);
    std::swap(first.share, second.share);
    std::swap(first.floats, second.floats);
}

/// What was saved for other cards than these is ignored.
void restore_layout(Area& layout, const QJsonArray& saved) {
    Area restored = layout;
    const std::vector<Area*> areas = areas_of(restored);
    if (saved.size() != std::ssize(areas)) return;
    for (auto place = areas.begin(); place != areas.end(); ++place) {
        const QJsonObject entry = saved[place - areas.begin()].toObject();
        const auto named = std::ranges::find(place, areas.end(), entry["card"].toString(), &Area::title);
        if (named == areas.end() || (named != place && !((*named)->parts.empty() && (*place)->parts.empty())))
            return;
        if (named != place) swap_cards(**place, **named);
        (*place)->share = std::clamp(entry["share"].toInt(), 1, 1000 * kShareScale);
        // A card that floats covers others, so only a fresh request opens it.
        (*place)->is_hidden = entry["hidden"].toBool() || ((*place)->floats && (*place)->is_hidden);
    }
    layout = std::move(restored);
}

class CardShadow final : public QWidget {
public:
    static constexpr int kReach = 12;

    explicit CardShadow(QWidget* parent) : QWidget(parent) { setAttribute(Qt::WA_TransparentForMouseEvents); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (int inset = 0; inset < kReach + 4; ++inset) {
            painter.setPen(QColor(0, 0, 0, inset * inset / 4));
            const double radius = kReach + 7 - inset;
            painter.drawRoundedRect(
                QRectF(rect()).adjusted(inset + 0.5, inset + 0.5, -inset - 0.5, -inset - 0.5), radius,
                radius);
        }
    }
};

}  // namespace

WorkArea::WorkArea() : shadow_(new CardShadow(this)) {
    parking_->hide();
    connect(qApp, &QApplication::focusChanged, this, &WorkArea::mark_active);
}

WorkArea::~WorkArea() {
    qApp->disconnect(this);  // The focus moves as the cards are taken apart.
}

void WorkArea::set_layouts(Layouts layouts) {
    for (Area& layout : layouts) {
        for (Area* area : areas_of(layout)) area->share *= kShareScale;
    }
    layouts_ = defaults_ = std::move(layouts);
    rebuild();
}

void WorkArea::show_layout(LayoutId id) {
    if (std::exchange(current_, id) == id) return;
    rebuild();
    emit layout_switched();
}

void WorkArea::reset_layout() {
    root() = defaults_.at(place_of_layout());
    rebuild();
}

void WorkArea::reveal(QWidget* panel) {
    if (card_holding(root(), panel) == nullptr) {
        const auto* other = std::ranges::find_if(
            layouts_, [panel](Area& layout) { return card_holding(layout, panel) != nullptr; });
        if (other == layouts_.end()) return;
        show_layout(static_cast<LayoutId>(other - layouts_.begin()));
    }
    Area& card = *card_holding(root(), panel);
    // It keeps clear of whatever the user has just clicked.
    if (const QWidget* focus = window()->focusWidget(); card.floats && card.is_hidden && isAncestorOf(focus))
        floats_on_left_ = focus->mapTo(this, focus->rect().center()).x() > width() / 2;
    if (card.is_hidden || (maximized_ != nullptr && maximized_ != &card)) set_hidden(card, false);
    for (QWidget* inner = panel; inner != this && inner != nullptr; inner = inner->parentWidget()) {
        // A tab's page is the child of a stack, which is the child of the tabs.
        auto* stack = qobject_cast<QStackedWidget*>(inner->parentWidget());
        if (stack == nullptr) continue;
        if (auto* tabs = qobject_cast<QTabWidget*>(stack->parentWidget()))
            tabs->setCurrentWidget(inner);
        else
            stack->setCurrentWidget(inner);
    }
}

void WorkArea::conceal(const QWidget* panel) {
    if (Area* card = card_holding(root(), panel); card != nullptr && !card->is_hidden)
        set_hidden(*card, true);
}

void WorkArea::widen(const QWidget* panel, double fraction) {
    const Area* card = card_holding(root(), panel);
    for (Area* row : areas_of(root())) {
        int others = 0;
        Area* own = nullptr;
        for (Area& part : row->parts) {
            if (&part == card)
                own = &part;
            else if (!part.is_hidden)
                others += part.share;
        }
        if (own != nullptr && row->orientation == Qt::Horizontal)
            own->share = std::max(own->share, qRound(others * fraction / (1 - fraction)));
    }
    rearrange();
}

void WorkArea::toggle_maximized(const QWidget* panel) {
    maximized_ = maximized_ != nullptr ? nullptr : card_holding(root(), panel);
    rearrange();
}

void WorkArea::fill_menu(QMenu& menu) {
    for (const Area* area : areas_of(root())) {
        if (area->pages.empty()) continue;
        add_choice(menu, area->title, !area->is_hidden, [this, page = area->pages.front().widget] {
            if (Area* card = card_holding(root(), page)) set_hidden(*card, !card->is_hidden);
        });
    }
}

QJsonObject WorkArea::save() const {
    QJsonObject saved{{"shown", kLayoutKeys.at(static_cast<std::size_t>(current_))}};
    for (std::size_t layout = 0; layout < layouts_.size(); ++layout) {
        QJsonArray entries;
        for (const Area* area : areas_of(layouts_[layout]))
            entries << QJsonObject{
                {"card", area->title}, {"share", area->share}, {"hidden", area->is_hidden}};
        saved[kLayoutKeys[layout]] = entries;
    }
    return saved;
}

void WorkArea::restore(const QJsonObject& saved) {
    for (std::size_t layout = 0; layout < layouts_.size(); ++layout) {
        restore_layout(layouts_[layout], saved[kLayoutKeys[layout]].toArray());
        if (saved["shown"] == kLayoutKeys[layout] && layout != kShortDebug)
            current_ = static_cast<LayoutId>(layout);
    }
    rebuild();
    emit layout_switched();
}

void WorkArea::resizeEvent(QResizeEvent* /*event*/) {
    const std::size_t shown = place_of_layout();
    is_short_ = height() < kLeastHeightForFourRows;
    if (built_.empty()) return;
    if (place_of_layout() != shown) return rebuild();
    built_.back().widget->setGeometry(rect());
    arrange(root());
}

std::size_t WorkArea::place_of_layout() const {
    return current_ == LayoutId::Debug && is_short_ ? kShortDebug : static_cast<std::size_t>(current_);
}

void WorkArea::rebuild() {
    QWidget* const old = built_.empty() ? nullptr : built_.back().widget;
    const QPointer<QWidget> focus = window()->focusWidget();
    // A card that floats goes with the rest.
    for (const Built& each : built_) {
        if (each.widget == old || each.widget->parentWidget() != this) continue;
        each.widget->hide();
        each.widget->deleteLater();
    }
    built_.clear();
    shadow_->hide();
    maximized_ = nullptr;
    if (old != nullptr) old->hide();
    for (Area& layout : layouts_) {
        for (const Area* area : areas_of(layout)) {
            if (area->footer != nullptr) area->footer->setParent(parking_);
            for (const Area::Page& page : area->pages) {
                page.widget->setParent(parking_);
                if (page.tools != nullptr) page.tools->setParent(parking_);
            }
        }
    }
    // Later, since it may be one of its own cards that has asked for this.
    if (old != nullptr) old->deleteLater();

    QWidget* made = build(root());
    made->setParent(this);
    made->setGeometry(rect());
    rearrange();
    // Qt has handed the focus on, perhaps to the toolbar.
    if (focus) (focus->isVisibleTo(window()) ? focus.data() : this)->setFocus();
}

QWidget* WorkArea::build(Area& area) {
    if (area.parts.empty()) return built_.emplace_back(Built{&area, build_card(area)}).widget;

    auto* splitter = new QSplitter(area.orientation);
    splitter->setObjectName("cards");
    splitter->setHandleWidth(8);
    splitter->setChildrenCollapsible(false);
    for (Area& part : area.parts) {
        if (QWidget* made = build(part); part.floats)
            made->setParent(this);
        else
            splitter->addWidget(made);
    }
    connect(splitter, &QSplitter::splitterMoved, this, [this, &area, splitter] {
        const QList<int> sizes = splitter->sizes();
        std::int64_t shares = 0;
        for (int part = 0; part < sizes.size(); ++part)
            shares += sizes[part] > 0 ? area.parts[part].share : 0;
        for (int part = 0; part < sizes.size(); ++part) {
            if (sizes[part] > 0)
                area.parts[part].share =
                    static_cast<int>(shares * sizes[part] / std::reduce(sizes.begin(), sizes.end()));
        }
        emit changed();
    });
    return built_.emplace_back(Built{&area, splitter}).widget;
}

QWidget* WorkArea::build_card(Area& area) {
    QWidget* const first = area.pages.front().widget;
    QWidget* content = first;
    if (!area.pages.front().title.isEmpty()) {
        auto* tabs = new ToolTabs;
        for (const Area::Page& page : area.pages) tabs->add(page.title, page.widget, page.tools);
        content = tabs;
    }
    auto* body = new QWidget;
    stack_in(body, {content});
    content->show();
    if (area.footer != nullptr) {
        body->layout()->addWidget(area.footer);
        area.footer->show();
    }
    if (!area.has_frame) {
        body->setMinimumSize(120, 64);
        return body;
    }
    auto* card = new Card(area.title, body);
    connect(card, &Card::maximize_requested, this, [this, first] { toggle_maximized(first); });
    connect(card, &Card::hide_requested, this, [this, first] { conceal(first); });
    connect(card, &Card::dropped_at, this,
            [this, &area](const QPoint& point) { swap_with_card_at(area, point); });
    return card;
}

/// Gives whether any of it is shown.
bool WorkArea::arrange(const Area& area) {
    bool is_shown = area.parts.empty() && (maximized_ != nullptr ? maximized_ == &area : !area.is_hidden);
    QList<int> shares;
    for (const Area& part : area.parts) {
        const bool is_part_shown = arrange(part);
        if (part.floats) continue;
        is_shown |= is_part_shown;
        shares << part.share;
    }
    QWidget* widget = widget_of(area);
    if (!area.parts.empty()) static_cast<QSplitter*>(widget)->setSizes(shares);
    widget->setVisible(is_shown);
    if (area.floats) place_floating(*widget, maximized_ == &area);
    return is_shown;
}

void WorkArea::place_floating(QWidget& card, bool is_maximized) {
    constexpr int kReach = CardShadow::kReach;
    QRect place(0, 0, width() * 44 / 100, height() * 48 / 100);
    place.moveBottomLeft({floats_on_left_ ? kReach : width() - kReach - place.width(), height() - kReach});
    card.setGeometry(is_maximized ? rect() : place);
    shadow_->setGeometry(place.marginsAdded({kReach, kReach, kReach, kReach}));
    shadow_->setHidden(card.isHidden());
    shadow_->raise();
    card.raise();
}

void WorkArea::rearrange() {
    const QWidget* focus = window()->focusWidget();
    arrange(root());
    if (focus != nullptr && !focus->isVisibleTo(window())) setFocus();
    mark_active();
    emit changed();
}

void WorkArea::set_hidden(Area& card, bool is_hidden) {
    card.is_hidden = is_hidden;
    maximized_ = nullptr;
    rearrange();
}

void WorkArea::swap_with_card_at(Area& card, const QPoint& point) {
    const auto other = std::ranges::find_if(built_, [&](const Built& each) {
        return each.area != &card && each.area->parts.empty() && each.widget->isVisible() &&
               each.widget->rect().contains(each.widget->mapFromGlobal(point));
    });
    if (other == built_.end()) return;
    swap_cards(card, *other->area);
    rebuild();
}

void WorkArea::mark_active() {
    for (const Built& each : built_) {
        if (auto* card = qobject_cast<Card*>(each.widget))
            card->set_active(card->isAncestorOf(window()->focusWidget()));
    }
}

QWidget* WorkArea::widget_of(const Area& area) const {
    return std::ranges::find(built_, &area, &Built::area)->widget;
}

}  // namespace tideline::widgets
