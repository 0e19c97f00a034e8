// Aligned columns, for people. In a stream, a column widens when a later value needs it to.
#include <utility>

#include "output/standard_output.h"
#include "output/table_layout.h"

namespace tideline::cli {

namespace {

class TableWriter final : public RowWriter {
public:
    explicit TableWriter(const Columns& columns) : layout_(columns) {}

    void write(const Cells& row, std::int64_t copies) override {
        held_.emplace_back(layout_.measure(row), copies);
    }

    void end_batch() override {
        if (!std::exchange(has_header_, true)) write_output(layout_.header() + '\n' + layout_.rule() + '\n');
        for (const auto& [texts, copies] : std::exchange(held_, {})) {
            const std::string line = layout_.line(texts) + '\n';
            for (std::int64_t i = 0; i < copies; ++i) write_output(line);
        }
    }

private:
    TableLayout layout_;
    bool has_header_ = false;
    std::vector<std::pair<TableLayout::Texts, std::int64_t>> held_;
};

}  // namespace

std::unique_ptr<RowWriter> make_table_writer(const Columns& columns) {
    return std::make_unique<TableWriter>(columns);
}

}  // namespace tideline::cli
