#include <bit>

#include "fixer/gpu/pointer.hpp"
#include "fixer/gpu/shortage.hpp"
#include "fixer/reuse_cache.hpp"

// Keeps freed blocks. A library may allocate or free unseen, so the driver's id of a block is
// checked before anything is done with it.
namespace gpugap::fix::pool {
namespace {

constexpr std::size_t most_blocks = 4096;
/// Any other kind is the flags of pinned memory.
constexpr Word on_device = ~Word{0};

struct Block {
  Word address;
  std::size_t bytes;
  Word kind;
  const Context* context;
  unsigned long long buffer;
  bool is_kept = false, is_exported = false;

  bool is_pinned() const { return kind != on_device; }
  bool exists() const { return !context->has_ended && Pointer(address).buffer == buffer; }
  ledger::Memory memory() const { return is_pinned() ? pinned_memory() : memory_of(*context); }
  /// The driver gives large blocks whole pages, and aligns small ones.
  std::size_t footprint() const {
    constexpr std::size_t page = 2 << 20;
    const std::size_t unit = bytes > page / 2 ? page : 512;
    return (bytes + unit - 1) / unit * unit;
  }
  Key key(std::size_t size) const { return {reinterpret_cast<Word>(context), kind, size}; }
};

/// Of one memory.
struct Usage {
  std::size_t in_use, most_in_use, kept;

  /// Sizes that never come again must not fill the memory, or the job's allowance of it.
  std::size_t room() const { return 4 * most_in_use + (64 << 20); }
};

struct Pool {
  std::mutex lock;
  std::map<Word, Block> blocks;
  ReuseCache<Block> kept;
  std::map<std::uint64_t, Usage> usage;

  void hand_out(const Block& block) {
    blocks.insert_or_assign(block.address, block);
    Usage& used = usage[block.memory().id];
    used.in_use += block.footprint();
    used.most_in_use = std::max(used.most_in_use, used.in_use);
  }

  /// For a block that has been taken from the cache.
  void forget(const Block& block) {
    usage[block.memory().id].kept -= block.footprint();
    if (const auto found = blocks.find(block.address);
        found != blocks.end() && found->second.buffer == block.buffer)
      blocks.erase(found);
  }
};

template <class Test>
bool free_oldest(const Test& is_to_go) {
  Pool& pool = never_destroyed<Pool>();
  std::unique_lock lock(pool.lock);
  const std::optional<Block> block = pool.kept.take_oldest(is_to_go);
  if (!block) return false;
  pool.forget(*block);
  lock.unlock();
  if (const ScopedContext current(*block->context); current.holds() && block->exists()) {
    const RelaxedCapture relaxed;
    static_cast<void>(block->is_pinned()
                          ? GPUGAP_DRIVER(cuMemFreeHost, std::bit_cast<void*>(block->address))
                          : GPUGAP_DRIVER(cuMemFree, block->address));
  }
  ledger::release(block->memory(), block->footprint());
  return true;
}

/// A little larger will do, since the sizes of lists often drift from step to step. But no block
/// may take more memory than a fresh one would, since that cannot be given back.
std::optional<Block> reuse(const Block& wanted) {
  Pool& pool = never_destroyed<Pool>();
  std::unique_lock lock(pool.lock);
  const std::size_t most = std::min(wanted.bytes + wanted.bytes / 64, wanted.footprint());
  const auto block = pool.kept.take(wanted.key(wanted.bytes), wanted.key(most));
  if (!block) return block;
  pool.forget(*block);
  lock.unlock();
  ledger::release(block->memory(), block->footprint());
  return block->exists() ? block : std::nullopt;
}

Word allocate(Call& call, Word kind) {
  auto* address = call.as<Word*>(0);
  const Context* context = current_context();
  if (address == nullptr || call.words[1] == 0 || context == nullptr) return retry_when_short(call);
  Block block{.bytes = call.words[1], .kind = kind, .context = context};
  // CUDA may refuse an allocation during a capture, and the program should hear of that.
  if (const auto kept = is_capturing() ? std::nullopt : reuse(block)) {
    count(Fix::pool, Outcome::changed);
    block = *kept;
    *address = block.address;
  } else {
    count(Fix::pool, is_capturing() ? Outcome::capturing : Outcome::made_new);
    if (const Word status = retry_when_short(call); status != CUDA_SUCCESS) return status;
    const Pointer made(*address);
    block.address = *address;
    block.buffer = made.buffer;
    // In a green context, the memory is another context's.
    if (made.buffer == 0 || made.context != context->handle) return CUDA_SUCCESS;
  }
  const std::lock_guard lock(never_destroyed<Pool>().lock);
  never_destroyed<Pool>().hand_out(block);
  return CUDA_SUCCESS;
}

/// A real free would also wait for the other contexts that can reach the block.
std::optional<Outcome> why_not_to_keep(const Block& block) {
  if (block.is_exported) return Outcome::exported;
  if (has_peer_access()) return Outcome::peer_access;
  if (block.is_pinned() && has_several_contexts()) return Outcome::several_contexts;
  if (block.footprint() > block.memory().bound) return Outcome::over_the_limit;
  return wait_for(*block.context);
}

std::optional<Outcome> keep(const Block& block) {
  Pool& pool = never_destroyed<Pool>();
  // Freeing another context's would wait for that one's work.
  const auto is_alike = [&](const Block& old) {
    return (old.context == block.context || old.context->has_ended) &&
           old.is_pinned() == block.is_pinned();
  };
  const auto is_full = [&] {
    const std::lock_guard lock(pool.lock);
    const Usage& used = pool.usage[block.memory().id];
    return pool.kept.size() >= most_blocks || used.kept + block.footprint() > used.room();
  };
  for (;;) {
    const auto obstacle =
        is_full() ? Outcome::over_the_limit : start_keeping(block.memory(), block.footprint());
    if (!obstacle) break;
    if (obstacle != Outcome::over_the_limit || !free_oldest(is_alike)) return obstacle;
  }
  const std::lock_guard lock(pool.lock);
  pool.kept.put(block.key(block.bytes), block);
  pool.usage[block.memory().id].kept += block.footprint();
  pool.blocks.insert_or_assign(block.address, block).first->second.is_kept = true;
  return std::nullopt;
}

std::optional<Block> take_back(Word address, bool is_pinned) {
  Pool& pool = never_destroyed<Pool>();
  const std::lock_guard lock(pool.lock);
  const auto found = pool.blocks.find(address);
  if (found == pool.blocks.end() || found->second.is_pinned() != is_pinned) return std::nullopt;
  const Block block = found->second;
  if (block.is_kept) return block;
  pool.usage[block.memory().id].in_use -= block.footprint();
  pool.blocks.erase(found);
  return block;
}

Word release(Call& call, bool is_pinned) {
  if (call.words[0] == 0) return call.pass_through();
  const std::optional<Block> block = take_back(call.words[0], is_pinned);
  if (block && block->context->has_ended)
    return pass_through(call, Fix::pool, Outcome::context_ended);
  if (!block || !block->exists()) return pass_through(call, Fix::pool, Outcome::unknown_origin);
  if (block->is_kept) return CUDA_ERROR_INVALID_VALUE;  // Freed twice.
  std::optional<Outcome> obstacle = why_not_to_keep(*block);
  if (!obstacle) obstacle = keep(*block);
  return obstacle ? pass_through(call, Fix::pool, *obstacle) : Word{CUDA_SUCCESS};
}

/// The address may lie inside its block.
template <std::size_t Argument>
Word mark_exported(Call& call) {
  {
    Pool& pool = never_destroyed<Pool>();
    const std::lock_guard lock(pool.lock);
    const Word start = Pointer(call.words[Argument]).start;
    if (const auto found = pool.blocks.find(start); found != pool.blocks.end())
      found->second.is_exported = true;
  }
  return call.pass_through();
}

constexpr std::array hooks{
    Hook{"cuMemAlloc_v2", [](Call& call) { return allocate(call, on_device); }},
    Hook{"cuMemAllocHost_v2", [](Call& call) { return allocate(call, 0); }},
    Hook{"cuMemHostAlloc",
         [](Call& call) { return allocate(call, static_cast<unsigned>(call.integer(2))); }},
    Hook{"cuMemFree_v2", [](Call& call) { return release(call, false); }},
    Hook{"cuMemFreeHost", [](Call& call) { return release(call, true); }},
    Hook{"cuIpcGetMemHandle", mark_exported<1>},
    Hook{"cuMemGetHandleForAddressRange", mark_exported<1>},
    Hook{"cuPointerSetAttribute", mark_exported<2>}};

}  // namespace

void give_back(const Contexts& which) {
  while (free_oldest([&](const Block& block) { return which(*block.context); })) {
  }
}

const Hook* hook_for(std::string_view symbol) {
  return is_on(Fix::pool) ? find_driver_hook(hooks, symbol) : nullptr;
}

}  // namespace gpugap::fix::pool
