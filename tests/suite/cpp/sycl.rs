//! SYCL programs, and what the headers say of a mistake.

use super::{check_folder, compile, program};
use dagscope::model::{Code, Line};

#[test]
fn programs_do_what_they_state() {
    check_folder("sycl");
}

/// Each mistake is on a line of its own, and must give just one finding, there.
#[test]
fn a_mistake_with_a_template_is_one_sentence_at_its_line() {
    let mistakes = [
        ("h.single_task([v] { (void)v.size(); });", "can capture only what is device copyable"),
        ("h.single_task([n]() mutable { n++; });", "remove `mutable`"),
        ("h.single_task([](int) {});", "takes no parameters"),
        ("h.parallel_for(range{4}, [](nd_item<1>) {});", "only one over an nd_range takes an nd_item"),
        ("h.parallel_for(range{4, 4}, [](id<1>) {});", "the same number of dimensions"),
        ("h.parallel_for(nd_range<1>{4, 4}, [](id<1>) {});", "takes an nd_item"),
        ("h.parallel_for(4, reduction(&n, plus<>()), [](id<1>) {});", "one `auto &` for each reduction"),
        ("h.parallel_for(4, reduction(&n, maximum<>()), [](id<1>, auto &r) { r += 1; });", "call combine(value)"),
        ("accessor<float> a{b, h};", "the element type of its buffer"),
        ("accessor<int, 2> a{b, h};", "as many dimensions as its buffer"),
        ("accessor<int, 1, access_mode::read> a{b, h, write_only};", "another access mode"),
        ("accessor a{b, h}; a[id{1, 2}] = 0;", "the same number of dimensions as the accessor"),
        ("accessor a{b, h, read_only}; a[0] = 1;", "const"),
        ("host_accessor a{b, h};", "takes no handler"),
        ("buffer<std::string> words{4};", "must be device copyable"),
        ("h.parallel_for(nd_range<1>{4, 4}, [](nd_item<1> it) { group_barrier(it); });", "item.get_group()"),
        ("atomic_ref<short, memory_order::relaxed, memory_scope::device> a{*new short};", "32 or 64 bits"),
        ("n = sycl::sqrt(n);", "convert the integer first"),
        ("float4 four{1, 2, 3};", "exactly as many as it has elements"),
        ("q.get_info<info::device::name>();", "another kind of object"),
    ];
    let start = "#include <sycl/sycl.hpp>\nusing namespace sycl; std::vector<int> all; int main() {}\n";
    let function = |(number, (text, _)): (usize, &(&str, &str))| {
        format!("void f{number}(queue q, handler &h, buffer<int> b, std::vector<int> v, int n) {{ {text} }}\n")
    };
    // Clang gives up after twenty errors.
    for mistakes in mistakes.chunks(10) {
        let text = start.to_string() + &mistakes.iter().enumerate().map(function).collect::<String>();
        let findings = compile(&program("a.cpp", &text)).map(drop).unwrap_err();
        for (line, (text, words)) in (3u32..).zip(mistakes) {
            let here: Vec<_> = findings.iter().filter(|finding| finding.line == Line::from(line)).collect();
            let is_right = matches!(here[..], [only] if only.code == Code::Compile && only.message.contains(words));
            assert!(is_right && here[0].message.len() < 200, "{text}\n{here:#?}");
        }
    }
}

#[test]
fn what_is_not_simulated_is_named() {
    let lacks = [
        ("sycl::image<2> *picture;", "images"),
        ("auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(sycl::context());", "kernel bundles"),
        ("auto native = sycl::get_native<sycl::backend::opencl>(sycl::device());", "native back end"),
    ];
    let lines: Vec<_> = lacks.iter().map(|(text, _)| *text).collect();
    let text = format!("#include <sycl/sycl.hpp>\n{}\nint main() {{}}", lines.join("\n"));
    let findings = compile(&program("a.cpp", &text)).map(drop).unwrap_err();
    assert_eq!(findings.len(), lacks.len(), "{findings:#?}");
    for ((line, (_, words)), finding) in (2u32..).zip(lacks).zip(findings) {
        assert_eq!((finding.code, finding.line), (Code::Unsupported, Line::from(line)));
        assert!(finding.message.contains(words), "{finding:?}");
    }
}
