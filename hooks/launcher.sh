#!/usr/bin/env bash
# steward's launcher, written by `steward init`. Usage: hook HOST EVENT [user]
# It holds no rule: it hands the payload on stdin to the engine, and starts one if need be.
# Builtins only on the usual path, because starting a program costs as much as the whole call.
[ "$BASH_VERSION" ] || exec bash -p "$0" "$@"
[[ $STEWARD_OFF == 1 ]] && exit 0
set +o posix
trap '' PIPE
LC_ALL=C host=${1:-claude} event=${2:-PreToolUse} root=${BASH_SOURCE%.steward?hook} cause=absent payload= more=
state=$root.git/steward
if [[ $3 == user ]]; then
    state=$root.steward/state
elif [[ -f $root.git ]] && read -r _ state <"$root.git"; then
    [[ $state == /* || $state == ?:* ]] || state=$root$state
    [[ -f $state/commondir ]] && state=$state/../..
    state=$state/steward
fi

# Read a heartbeat or the answer. Heartbeats are empty lines; an answer is CODE \n STDOUT \0 STDERR \0.
receive() {
    until [[ $code ]]; do read -r -t "$1" -u 3 code || return; done
    [[ $code == - ]] && exit 0
    IFS= read -r -d '' -t 1 -u 3 out && IFS= read -r -d '' -t 1 -u 3 err
}

ask_engine() {
    echo "$knock $host $event" >&3
    read_head
    read -r -t 4 -u 3 said && [[ $said == "$proof" ]] || return
    if [[ $more ]]; then
        { printf %s "$payload" && cat && printf '\0'; } <&0 >&3 2>/dev/null &
    else
        printf '%s\0' "$payload" >&3
    fi
    receive 4
}

read_head() {
    if ((BASH_VERSINFO > 4)); then IFS= read -r -N 65536 payload; else IFS= read -r -d '' -n 65536 payload; fi && more=1
    was_read=1
}

code= was_read=
if ! { [[ $STEWARD_RESIDENT != 0 ]] && read -r port knock proof <"$state/engine" &&
    SECONDS=0 && ask_engine 3<>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null; then
    [[ $was_read ]] && ((SECONDS > 2)) && cause=silent
    [[ $! ]] && kill $! 2>/dev/null && cause=${cause/absent/interrupted}
    code=
    if { read -r python <"$state/python"; } 2>/dev/null && [[ -x $python ]]; then
        set -- "$python" -EP -X utf8 -m steward.hooks.entry "$host" "$event" "$cause" "$root." "$3"
    else
        set -- steward-hook "$host" "$event" "$cause" "$root." "$3"
    fi
    if ! receive 5 3< <(exec "$@" < <(printf %s "$payload"; [[ $more || ! $was_read ]] && exec cat) 2>/dev/null); then
        err="steward guards this repository, but is not installed or does not start. A person can install the"
        err="$err steward-console package (see .steward/config.yaml) and run 'steward init', then 'steward doctor'."
        err="$err To work without it, set STEWARD_OFF=1 in the environment of the agent's host."
        code=0 out=
        case $event:$host in
        PreToolUse:claude | PreToolUse:qoder | PreToolUse:trae | PreToolUse:codex)
            out='"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"'$err\"
            out="{\"hookSpecificOutput\":{$out}}" ;;
        PreToolUse:gemini) out="{\"decision\":\"deny\",\"reason\":\"$err\"}" ;;
        PreToolUse:*) code=2 ;;
        *) err= ;;
        esac
    fi
fi
printf %s "$out"
printf %s "$err" >&2
exit "$code"
