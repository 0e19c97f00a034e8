// An ordered map that is copied in constant time. Copies share all that they have in common, so comparing
// two costs only as much as they differ. Any thread may read a copy of its own.
//
// It is a treap whose nodes never change: an update makes new ones along one path.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace tideline {

template <class Key, class Value>
class PersistentMap {
public:
    /// Valid while any copy has the entry. Null if there is none.
    const Value* find(const Key& key) const {
        const Node* node = root_.get();
        while (node != nullptr && node->key() != key)
            node = (key < node->key() ? node->left : node->right).get();
        return node != nullptr ? &node->entry->second : nullptr;
    }

    void set(Key key, Value value) {
        // Any well-mixed sequence keeps the tree shallow, and this one is the same in every run.
        random_ = random_ * 6364136223846793005U + 1442695040888963407U;
        auto [less, greater] = split(root_, key);
        const auto leaf = std::make_shared<const Node>(
            Node{std::make_shared<const Entry>(std::move(key), std::move(value)), random_, {}, {}});
        root_ = join(join(less, leaf), greater);
    }

    void erase(const Key& key) {
        const auto [less, greater] = split(root_, key);
        root_ = join(less, greater);
    }

    /// Calls `visit(key, value)` in order, from the first key that is not less than `from`, until it gives
    /// false.
    template <class Visit>
    void scan(const Key& from, const Visit& visit) const {
        scan(root_.get(), from, visit);
    }

    bool shares_all_with(const PersistentMap& other) const { return root_ == other.root_; }

    /// Calls `visit(own, others)` in order, for each key that either has set or erased since they were one.
    /// A value is null where the key is absent.
    template <class Visit>
    void compare(const PersistentMap& other, const Visit& visit) const {
        Walk own(root_);
        Walk others(other.root_);
        while (!own.is_over() || !others.is_over()) {
            if (own.subtree() != nullptr && own.subtree() == others.subtree()) {
                own.skip();
                others.skip();
            } else if (own.subtree() != nullptr || others.subtree() != nullptr) {
                (own.height() >= others.height() && own.subtree() != nullptr ? own : others).descend();
            } else {
                const bool takes_own = others.is_over() || (!own.is_over() && own.key() <= others.key());
                const bool takes_others = own.is_over() || (!others.is_over() && others.key() <= own.key());
                const Value* first = takes_own ? own.take() : nullptr;
                const Value* second = takes_others ? others.take() : nullptr;
                if (first != second) visit(first, second);
            }
        }
    }

private:
    struct Node;
    using Entry = std::pair<Key, Value>;
    using NodePtr = std::shared_ptr<const Node>;

    struct Node {
        const Key& key() const { return entry->first; }
        NodePtr with(NodePtr new_left, NodePtr new_right) const {
            return std::make_shared<const Node>(
                Node{entry, priority, std::move(new_left), std::move(new_right)});
        }

        std::shared_ptr<const Entry> entry;
        std::uint64_t priority;  ///< No less than those below it.
        NodePtr left, right;
    };

    /// What is left of a tree, in order: whole subtrees, and the single entries between them.
    class Walk {
    public:
        explicit Walk(const NodePtr& root) { push(root); }

        bool is_over() const { return steps_.empty(); }
        const Node* subtree() const {
            return !is_over() && steps_.back().second ? steps_.back().first : nullptr;
        }
        std::uint64_t height() const { return subtree() != nullptr ? subtree()->priority : 0; }
        const Key& key() const { return steps_.back().first->key(); }

        void skip() { steps_.pop_back(); }
        void descend() {
            const Node* node = subtree();
            skip();
            push(node->right);
            steps_.emplace_back(node, false);
            push(node->left);
        }
        const Value* take() {
            const Value* value = &steps_.back().first->entry->second;
            skip();
            return value;
        }

    private:
        void push(const NodePtr& node) {
            if (node) steps_.emplace_back(node.get(), true);
        }

        std::vector<std::pair<const Node*, bool>> steps_;  ///< The next is last. True for a whole subtree.
    };

    /// The keys that are less, and those that are greater.
    static std::pair<NodePtr, NodePtr> split(const NodePtr& node, const Key& key) {
        if (!node) return {};
        if (node->key() == key) return {node->left, node->right};
        if (key < node->key()) {
            auto [less, greater] = split(node->left, key);
            return {std::move(less), node->with(std::move(greater), node->right)};
        }
        auto [less, greater] = split(node->right, key);
        return {node->with(node->left, std::move(less)), std::move(greater)};
    }

    static NodePtr join(const NodePtr& less, const NodePtr& greater) {
        if (!less || !greater) return less ? less : greater;
        return less->priority >= greater->priority ? less->with(less->left, join(less->right, greater))
                                                   : greater->with(join(less, greater->left), greater->right);
    }

    template <class Visit>
    static bool scan(const Node* node, const Key& from, const Visit& visit) {
        if (node == nullptr) return true;
        if (from <= node->key() &&
            !(scan(node->left.get(), from, visit) && visit(node->key(), node->entry->second)))
            return false;
        return scan(node->right.get(), from, visit);
    }

    NodePtr root_;
    std::uint64_t random_ = 0;
};

}  // namespace tideline
