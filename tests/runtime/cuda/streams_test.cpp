// Streams, memory, and what watches them.

#include <nlohmann/json.hpp>
#include <thread>

#include "tests/runtime/cuda/gpu.h"

namespace wick {
namespace {

using GpuStreams = OnGpu;

TEST_F(GpuStreams, AreChosenByNestedGuardsOnEachThread) {
  const cuda::Stream outer;
  const cuda::Stream inner;
  {
    const cuda::StreamGuard first(outer);
    {
      const cuda::StreamGuard second(inner);
      EXPECT_EQ(cuda::current_stream(), inner);
      std::jthread([] { EXPECT_EQ(cuda::current_stream(), cuda::default_stream()); }).join();
    }
    EXPECT_EQ(cuda::current_stream(), outer);
  }
  EXPECT_EQ(cuda::current_stream().handle(), nullptr);
  EXPECT_NE(outer.handle(), inner.handle());
}

TEST_F(GpuStreams, WaitForEachOtherAndKeepTheMemoryThatTheyUse) {
  const cuda::Stream side;
  for (const bool is_lent : {false, true}) {
    Tensor doubled;
    {
      const auto x = full({1000}, 2.0, kCUDA);
      side.wait(cuda::current_stream());
      const cuda::StreamGuard guard(side);
      doubled = (is_lent ? from_dlpack(to_dlpack(x)) : x) * 2;
    }
    // This would take the place of x, which the other stream has yet to read.
    EXPECT_EQ(full({1000}, -1.0, kCUDA).sum().item<double>(), -1000);
    const auto done = side.record();
    cuda::current_stream().wait(done);
    EXPECT_EQ(doubled.sum().item<double>(), 4000);
    EXPECT_TRUE(done.query());
  }
}

TEST_F(GpuStreams, TimeTheWorkBetweenEvents) {
  const auto start = cuda::current_stream().record();
  const auto x = ones({100'000}, kCUDA).sum();
  EXPECT_GT(start.milliseconds_until(cuda::current_stream().record()), 0);
}

TEST_F(GpuStreams, CopyPinnedMemoryWithoutWaiting) {
  const auto host = arange(1000.0).pin_memory();
  EXPECT_TRUE(host.is_pinned() && host[3].is_pinned() && host.pin_memory().is_same(host));
  EXPECT_FALSE(host.clone().is_pinned() || host.cuda().is_pinned());
  // The source is freed, and more pinned memory is written, while the copy is still queued.
  const auto arrived = (host + 1).pin_memory().to(kCUDA, true);
  const auto back = zeros({1000}, TensorOptions().pinned_memory(true));
  back.copy_(arrived * 2, true);
  cuda::synchronize();
  EXPECT_TRUE(back.equal((host + 1) * 2));
  EXPECT_EQ((arrived * back[0].copy_(arrived[4], true))[0].item<double>(), 5);
  // Ordinary memory is never left to be written later.
  EXPECT_TRUE(arrived.to(kCPU, true).equal(host + 1));
  EXPECT_THAT(error_from([&] { return arrived.pin_memory(); }), HasSubstr("only a CPU tensor"));
}

TEST_F(GpuStreams, CacheMemoryAndGiveItBack) {
  cuda::empty_cache();
  const auto before = cuda::memory_stats();
  const void* first = empty({4 << 20}, kCUDA).data_ptr();
  {
    const auto again = empty({4 << 20}, kCUDA);
    EXPECT_EQ(again.data_ptr(), first);
    EXPECT_EQ(cuda::memory_stats().allocated - before.allocated, 16 << 20);
  }
  EXPECT_GE(cuda::memory_stats().reserved, 16 << 20);
  cuda::empty_cache();
  EXPECT_EQ(cuda::memory_stats().reserved, before.reserved);
}

TEST_F(GpuStreams, RunOutOfMemoryWithTheSizesAndGoOn) {
  constexpr std::int64_t kMany = 1 << 20;
  try {
    static_cast<void>(ones({kMany, 1}, kCUDA) + ones({kMany}, kCUDA));
    FAIL();
  } catch (const cuda::OutOfMemory& error) {
    EXPECT_EQ(error.requested_bytes(), 4 * kMany * kMany);
    EXPECT_THAT(
        error.what(),
        testing::MatchesRegex(
            R"(aten::add.Tensor: out of memory on cuda:0: a float32 tensor of sizes \[1048576, 1048576\] )"
            R"(needs 4096.0 GiB. Tensors hold [0-9.]+ MiB, and the cache .* of the GPU's .* is free)"));
  }
  const auto x = ones({1}, device(kCUDA).requires_grad());
  const auto huge = x.expand({kMany, kMany});
  EXPECT_THROW(huge.relu().backward(), cuda::OutOfMemory);
  EXPECT_THROW(huge[0][0].backward(), cuda::OutOfMemory);
  EXPECT_EQ(x.sum().item<double>(), 1);
}

TEST_F(GpuStreams, KeepGpusApart) {
  const Device missing(DispatchKey::CUDA, cuda::device_count());
  EXPECT_THAT(error_from([&] { return ones({1}, missing); }),
              HasSubstr("there is no " + missing.str()));
  const Device last(DispatchKey::CUDA, cuda::device_count() - 1);
  const auto x = arange(6.0, kCUDA).view({2, 3}).requires_grad_();
  const auto moved = (x * 2).t().to(last, kDouble);
  EXPECT_EQ(moved.device(), last);
  moved.mm(moved.t()).sum().backward();
  EXPECT_THAT(values(x.grad().cpu()), ElementsAre(24, 24, 24, 96, 96, 96));
  if (last != kCUDA) {
    EXPECT_THAT(error_from([&] { return x.t() + moved; }), HasSubstr("cuda:0 and " + last.str()));
  }
}

TEST_F(GpuStreams, AreUsedByManyThreads) {
  const auto work = [](int factor) {
    const cuda::StreamGuard guard((cuda::Stream()));
    for (int i = 0; i < 20; ++i) {
      const auto x = full({8, 8}, 1.0 * factor, kCUDA);
      EXPECT_EQ(x.mm(x).sum().item<double>(), 512 * factor * factor);
    }
  };
  const std::jthread other(work, 2);
  work(3);
}

TEST_F(GpuStreams, ShareTensorsWithFilesAndDlpack) {
  const auto x = randn({3, 4}, kCUDA);
  EXPECT_TRUE(matches(from_dlpack(to_dlpack(x.t())) * 2, x.t().cpu() * 2));
  const ScratchFile file;
  save_safetensors(file.path, {{"x", x.t()}});
  EXPECT_TRUE(matches(x.t(), load_safetensors(file.path).at("x")));
  EXPECT_THAT(error_from([&] { return x.at<float>({0, 0}); }),
              HasSubstr("this tensor is on cuda:0"));
}

TEST_F(GpuStreams, GiveTheProfilerTheirTimes) {
  const auto x = randn({64, 64}, kCUDA);
  Profiler profiler;
  {
    const RecordScope scope("step");
    static_cast<void>(x.matmul(x.t()).tanh());
  }
  profiler.stop();
  std::map<std::string, ProfileRow> rows;
  for (const auto& row : profiler.rows()) {
    rows[row.name] = row;
  }
  const auto product = rows["aten::mm"].self_gpu_nanoseconds;
  EXPECT_GT(product, 0);
  EXPECT_EQ(rows["aten::matmul"].self_gpu_nanoseconds, 0);
  EXPECT_EQ(rows["aten::matmul"].total_gpu_nanoseconds, product);
  EXPECT_EQ(rows["aten::t"].total_gpu_nanoseconds, 0);
  EXPECT_EQ(rows["step"].total_gpu_nanoseconds, product + rows["aten::tanh"].self_gpu_nanoseconds);
  EXPECT_THAT(profiler.table(), testing::AllOf(HasSubstr("self GPU"), HasSubstr(" on the GPU\n")));

  const ScratchFile file;
  profiler.save_chrome_trace(file.path);
  const auto saved = nlohmann::json::parse(file.read());
  std::vector<std::string> on_gpu;
  for (const auto& event : saved.at("traceEvents")) {
    if (event.value("cat", "") == "gpu") {
      on_gpu.push_back(event.at("name"));
      EXPECT_GT(event.at("ts").get<double>(), 0);
    }
  }
  EXPECT_THAT(on_gpu, ElementsAre("aten::mm", "aten::tanh"));
}

}  // namespace
}  // namespace wick
