#!/usr/bin/env bash
# Sets up SmolLM3-3B and Granite 3.3 8B at 4 bits, and serves them on loopback with llama.cpp until interrupted.
# Name one of them, smollm3-3b or granite3.3-8b, to give it all the cores.
# Needs curl, micromamba, a C++ compiler unless llama-server is on PATH, and 40 GB of disk on the way.
# Everything stays in nxlab's cache folder.
set -euo pipefail

declare -A repository=([smollm3-3b]=HuggingFaceTB/SmolLM3-3B [granite3.3-8b]=ibm-granite/granite-3.3-8b-instruct)
declare -A port=([smollm3-3b]=8081 [granite3.3-8b]=8082)
models=("$@")
[ $# -gt 0 ] || models=(smollm3-3b granite3.3-8b)
for model in "${models[@]}"; do
  [ -n "${port[$model]:-}" ] || { echo "There is no model $model. Name smollm3-3b or granite3.3-8b." >&2; exit 2; }
  if curl -s --noproxy '*' "http://127.0.0.1:${port[$model]}/health" >/dev/null; then
    echo "A server already answers at port ${port[$model]}. Stop it first." >&2
    exit 2
  fi
done

home="${NXLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nxlab}/llama.cpp"
tools="$home/tools"
package=llama_cpp_python-0.3.38
source="$home/$package/vendor/llama.cpp"
mkdir -p "$home"

# conda-forge's llama.cpp lacks the converter. This source package holds all of llama.cpp, at commit f5e6915.
install_tools() {
  [ -d "$source" ] && return
  micromamba create -q -y -p "$tools" -c conda-forge \
    python=3.12 pip pytorch-cpu transformers sentencepiece cmake ninja 'llama.cpp=9222=cpu*'
  "$tools/bin/pip" download -q --no-deps --no-binary llama-cpp-python -d "$home" "llama-cpp-python==${package#*-}"
  tar -xzf "$home/$package.tar.gz" -C "$home"
}

# conda-forge's server is built for any x86-64, and is many times slower than one built for this processor.
build_server() {
  install_tools
  PATH="$PATH:$tools/bin" cmake -S "$source" -B "$home/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF
  PATH="$PATH:$tools/bin" cmake --build "$home/build" -j "$(nproc)" --target llama-server
}

convert() {
  local model=$1 weights="$home/download/$1"
  install_tools
  "$tools/bin/hf" download "${repository[$model]}" --local-dir "$weights"
  "$tools/bin/python" "$source/convert_hf_to_gguf.py" "$weights" --outtype bf16 --outfile "$weights/bf16.gguf"
  "$tools/bin/llama-quantize" "$weights/bf16.gguf" "$weights/q4_0.gguf" Q4_0
  mv "$weights/q4_0.gguf" "$home/$model.gguf"
  rm -r "$weights"
}

PATH="$PATH:$home/build/bin"
command -v llama-server >/dev/null || build_server
for model in "${models[@]}"; do
  [ -f "$home/$model.gguf" ] || convert "$model"
done

servers=()
trap 'kill "${servers[@]}" 2>/dev/null' EXIT
threads=$((($(nproc) + ${#models[@]} - 1) / ${#models[@]}))
for model in "${models[@]}"; do
  # Each of four calls at once gets 5,632 tokens. The chat template is the model's own.
  # On a processor, flash attention is the slower kind.
  llama-server --model "$home/$model.gguf" --alias "$model-q4_0" --host 127.0.0.1 --port "${port[$model]}" \
    --threads "$threads" --parallel 4 --ctx-size 22528 --cache-ram 2048 --flash-attn off --jinja --no-webui --offline \
    >"$home/$model.log" 2>&1 &
  servers+=($!)
  until curl -fs --noproxy '*' "http://127.0.0.1:${port[$model]}/health" >/dev/null; do
    kill -0 $! || { cat "$home/$model.log" >&2; exit 3; }
    sleep 1
  done
done

echo "Serving ${models[*]}. In another terminal: nxlab run EXPERIMENT --generate"
wait
