#!/usr/bin/env bash
# Sets up the three SmolLM2 models in Ollama and serves them on loopback until interrupted.
# Needs curl and python3, and micromamba unless ollama is on PATH.
# Everything stays in nxlab's cache folder.
set -euo pipefail

home="${NXLAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nxlab}/ollama"
export OLLAMA_HOST="${OLLAMA_HOST:-127.0.0.1:11434}" OLLAMA_MODELS="$home/models"
export OLLAMA_NO_CLOUD=1 OLLAMA_NUM_PARALLEL=4 OLLAMA_MAX_LOADED_MODELS=1
mkdir -p "$OLLAMA_MODELS"

PATH="$PATH:$home/program/bin"
if ! command -v ollama >/dev/null; then
  micromamba create -q -y -p "$home/program" -c conda-forge 'ollama=0.24.0=cpu*'
fi

if ollama list >/dev/null 2>&1; then
  echo "An Ollama server already answers at $OLLAMA_HOST. Stop it, or set OLLAMA_HOST." >&2
  exit 2
fi
ollama serve >"$home/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null' EXIT
until ollama list >/dev/null 2>&1; do
  kill -0 "$server" || { cat "$home/server.log" >&2; exit 3; }
  sleep 1
done

for size in 135M 360M 1.7B; do
  name="smollm2:${size,,}"
  ollama show "$name" >/dev/null 2>&1 && continue
  weights="$home/download/$size"
  mkdir -p "$weights"
  for file in config.json generation_config.json model.safetensors special_tokens_map.json \
    tokenizer.json tokenizer_config.json; do
    curl -fsSL --retry 5 -o "$weights/$file" \
      "https://huggingface.co/HuggingFaceTB/SmolLM2-$size-Instruct/resolve/main/$file"
  done
  (cd "$weights" && echo 'FROM .' >Modelfile && ollama create smollm2-imported -q q8_0 -f Modelfile)

  # Ollama's importer doesn't recognise SmolLM2's pre-tokenizer. Its stand-in splits prompts into
  # other tokens than the models were trained on, so name the right one.
  python3 -m venv "$home/gguf"
  "$home/gguf/bin/pip" install -q gguf==0.19.0
  imported=$(ollama show smollm2-imported --modelfile | sed -n 's/^FROM //p')
  "$home/gguf/bin/gguf-new-metadata" --force --pre-tokenizer smollm "$imported" "$weights/model.gguf"
  ollama rm smollm2-imported

  # ChatML, with the system message that the models' own chat template supplies.
  cat >"$weights/Modelfile" <<'MODELFILE'
FROM ./model.gguf
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
SYSTEM You are a helpful AI assistant named SmolLM, trained by Hugging Face
PARAMETER stop <|im_end|>
MODELFILE
  (cd "$weights" && ollama create "$name" -f Modelfile)
  rm -r "$weights"
done

echo "Serving SmolLM2 at $OLLAMA_HOST. In another terminal: nxlab run EXPERIMENT --generate"
wait "$server"
