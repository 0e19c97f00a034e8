#include "shell/display.h"

#include <unistd.h>

#include "output/result_printer.h"
#include "output/standard_output.h"
#include "shell/live_region.h"
#include "shell/live_table.h"
#include "shell/wording.h"

namespace tideline::cli {

namespace {

constexpr std::chrono::milliseconds kFrameInterval{50};

api::Event redraw_until_end(RunningStatement& running, const api::Started& started) {
    LiveTable table(started);
    LiveRegion region;
    const auto draw = [&] { region.draw(table.lines(screen_size(STDOUT_FILENO).value_or(ScreenSize()))); };
    for (auto next_frame = Inbox::Instant::max();;) {
        auto next = running.next_before(next_frame);
        if (!next) {
            draw();
            next_frame = Inbox::Instant::max();
            continue;
        }
        api::Event* event = std::get_if<api::Event>(&*next);
        if (event == nullptr || is_last(*event)) {
            draw();
            return event != nullptr ? std::move(*event) : running.cancel();
        }
        if (const auto* changes = std::get_if<api::Changes>(event)) table.apply(*changes);
        if (const auto* progress = std::get_if<api::Progress>(event)) table.advance(progress->upper);
        next_frame = std::min(next_frame, Inbox::Instant::clock::now() + kFrameInterval);
    }
}

void print_ending(const std::string& what, const RunningStatement& running, const DisplaySettings& settings) {
    write_output(settings.shows_timing ? fmt::format("({}, {})\n", what, time_taken(running.elapsed()))
                                       : fmt::format("({})\n", what));
}

}  // namespace

api::Event display(RunningStatement& running, const DisplaySettings& settings) {
    const std::int64_t most_rows = settings.most_rows > 0 ? settings.most_rows : ResultPrinter::kAllRows;
    const bool can_redraw =
        settings.redraws && settings.format == make_table_writer && screen_size(STDOUT_FILENO);
    ResultPrinter printer(settings.format, most_rows);
    bool is_query = false;
    while (true) {
        auto next = running.next();
        const bool is_interrupted = std::holds_alternative<Inbox::Stop>(next);
        if (is_interrupted) write_output("\n");  // The terminal has echoed the key.
        api::Event event = is_interrupted ? running.cancel() : std::get<api::Event>(std::move(next));
        if (const auto* started = std::get_if<api::Started>(&event)) {
            if (can_redraw && LiveTable::can_show(*started)) return redraw_until_end(running, *started);
            is_query = !started->subscription;
        }
        // Rows were passed over, so those that came must not be shown as if they were all.
        const bool is_whole = is_query && !is_interrupted;
        if (!is_interrupted) printer.print(event);
        if (const auto* done = std::get_if<api::Done>(&event))
            print_ending(is_whole ? count_of_rows(printer.rows(), most_rows) : done->tag, running, settings);
        if (is_last(event)) return event;
    }
}

}  // namespace tideline::cli
