;; componentize-py has no setting for CPython's hash seed, so each build would order sets its own way. It does link
;; in any extension library, and this one sets PYTHONHASHSEED=0 before CPython starts.
(module
  (@dylink.0 (mem-info (memory 32 0)) (needed "libc.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $name i32))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (data (global.get $name) "PYTHONHASHSEED\000\00")
  (func (export "_initialize")
    (drop (call $setenv (global.get $name) (i32.add (global.get $name) (i32.const 15)) (i32.const 1)))))
