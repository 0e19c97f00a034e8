// Runs the real engine from a seed, under clients that write, read, subscribe and redefine at once, while
// replicas come and go, the clock jumps, the disk fails and the program crashes.
#pragma once

#include <filesystem>
#include <list>

#include "engine/simulation/history.h"
#include "support/simulated_database.h"

namespace tideline::testing::simulation {

/// How often each kind of thing happened, which shows that a run tested something.
using Tally = std::map<std::string, std::size_t>;

class Simulation {
public:
    /// Its sinks write to files in `folder`, which it empties.
    Simulation(unsigned seed, std::filesystem::path folder, Tally& tally);

    /// Throws a Violation.
    void run();
    /// Every statement and fault, in order.
    const std::vector<std::string>& log() const { return log_; }

private:
    using Then = std::function<void(const Outcome&)>;
    /// What the transactions of definitions have made. Each also writes its own number to a table.
    struct Definitions {
        bool operator==(const Definitions&) const = default;

        std::map<std::string, std::string> kinds;  ///< Of the views that exist, as SQL names them.
        std::size_t number = 0;
    };
    struct Pending {
        std::string client, sql;
        std::shared_ptr<Outcome> outcome;
        Then then;
    };

    unsigned below(unsigned limit) { return random_() % limit; }
    std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
    const Relation& any_relation(std::size_t first = 0);
    std::string any_cluster() { return pick({"main", "main", "side"}); }
    std::string any_size() { return pick({"small", "medium", "large"}); }

    // The course of a run
    void set_up();
    void watch_frontiers();
    void act();
    void work(unsigned tasks);
    enum class Patience : std::uint8_t { Wait, Cancel };
    void drain(Patience patience = Patience::Wait);
    void crash();
    void wind_up();
    Stream stored_history(const Relation& relation, Time end);
    Outcome must(const std::string& sql);

    // Clients
    bool is_busy(const std::string& client) const;
    void submit(const std::string& client, const std::string& sql, Then then = {});
    /// Stops at the first error, and then rolls back.
    void submit_all(const std::string& client, std::deque<std::string> statements, const Then& then);
    void roll_back(const std::string& client);
    void write_alone(const std::string& client);
    void write_transaction(const std::string& client);
    void settle_write(int id, const Outcome& outcome);
    void read(const std::string& client, const Relation& relation);
    void read_counter(const std::string& client);
    void drive_by_hand();
    void subscribe(const std::string& client);
    void administer();

    // Definitions
    void define();
    std::string redefine_view(Definitions& definitions);
    std::vector<std::string> rename_and_back(const Definitions& definitions);
    std::string alter_items();
    void check_added_column(const std::string& client);
    void check_definitions();

    // Event time
    void set_up_events();
    void send_events();
    void check_events();

    std::mt19937 random_;
    SimulatedDatabase database_;
    std::filesystem::path folder_;
    Tally& tally_;
    History history_;
    std::vector<std::string> log_;
    std::list<Pending> pending_;
    std::vector<std::pair<const Relation*, std::shared_ptr<Outcome>>> subscriptions_;
    std::size_t events_ = 0;
    Time latest_read_ = 0;

    Definitions definitions_;
    std::optional<Definitions> undecided_;  ///< What a commit would make, whose outcome is not known.
    std::map<Time, int> counts_;            ///< Of the counter source.
    std::map<std::uint64_t, std::pair<Time, Time>> frontiers_;
    bool has_restarted_ = false;  ///< Since the frontiers were last seen.
    Time hand_upper_ = 0;         ///< The furthest that the manual source has been asked to go.
    Word event_clock_ = 0;        ///< About the time of the latest event that has been made up.
    std::size_t events_sent_ = 0;
    std::vector<std::vector<Word>> logged_;  ///< The times in the file of events, each as a batch of its own.
    std::shared_ptr<const void> watch_;
};

}  // namespace tideline::testing::simulation
