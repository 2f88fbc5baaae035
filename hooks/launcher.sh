#!/usr/bin/env bash
# steward's launcher, written by `steward init`. Usage: hook HOST EVENT [user]
# It holds no rule: it hands the payload on stdin to the engine, and starts one if need be.
# The usual call uses builtins only and ends half way down, because bash parses as it goes.
[ "$BASH" ] || exec bash -p "$0" "$@"
[[ $STEWARD_OFF == 1 ]] && exec cat >/dev/null
trap '' PIPE
LC_ALL=C root=${BASH_SOURCE%.steward?hook} payload= more= asked= code= SECONDS=0
[[ $root == /* || $root == ?:* ]] || root=$PWD/$root
state=$root.git/steward exactly=-N
[[ $BASH_VERSION == [34]* ]] && exactly=-n
if [[ $3 ]]; then
    state=$root.steward/state
elif [[ -f $root.git ]] && read -r _ state <"$root.git"; then
    [[ $state == /* || $state == ?:* ]] || state=$root$state
    [[ -f $state/commondir ]] && state=${state%/*/*}
    state=$state/steward
fi

# We knock with one token, and send nothing until the engine has proved itself with another.
# It then sends empty lines as heartbeats, and `-` for no objection or CODE \n STDOUT \0 STDERR \0.
{
    [[ $STEWARD_RESIDENT != 0 ]] && read -r port knock proof <"$state/engine" && {
        echo "$knock ${1:-claude} ${2:-PreToolUse} $state" >&3
        IFS= read -r -d '' $exactly 65536 payload && more=1
        asked=1
        read -r -t 4 -u 3 $exactly ${#proof} said && [[ $said == "$proof" ]] && {
            if [[ $more ]]; then
                { printf %s "$payload" && cat && printf '\0'; } <&0 >&3 &
            else
                printf '%s\0' "$payload" >&3
            fi
            until [[ $code ]]; do read -r -t 4 -u 3 code || break; done
            [[ $code == - ]] && exit 0
            [[ $code ]] && IFS= read -r -d '' -t 1 -u 3 out && IFS= read -r -d '' -t 1 -u 3 err
        }
    } 3<>"/dev/tcp/127.0.0.1/$port"
} 2>/dev/null && { printf %s "$out"; printf %s "$err" >&2; exit "$code"; }

# No engine answered. A new process judges this call, and stays on as the engine if it may.
set +o posix
host=${1:-claude} event=${2:-PreToolUse} cause=absent code=
[[ $! ]] && { kill $! 2>/dev/null; cause=interrupted; }
[[ $asked ]] && ((SECONDS > 2)) && cause=silent
if { read -r python <"$state/python"; } 2>/dev/null && [[ -x $python ]]; then
    set -- "$python" -EP -m steward.hooks.entry "$host" "$event" "$root." "$3"
else
    set -- steward-hook "$host" "$event" "$root." "$3"
fi
[[ $asked ]] || { IFS= read -r -d '' $exactly 65536 payload && more=1; }
exec 4<&0
# That process may be killed too. Asking again is safe, because a call that it judged counts only once.
for _ in 1 2 3; do
    {
        until [[ $code ]]; do SECONDS=0 && read -r -t 5 code || break; done
        [[ $code == - ]] && exit 0
        [[ $code ]] && IFS= read -r -d '' -t 1 out && IFS= read -r -d '' -t 1 err
    } < <(exec 2>/dev/null; exec "$@" $cause < <(printf %s "$payload"; [[ $more ]] && exec cat <&4)) &&
        { printf %s "$out"; printf %s "$err" >&2; exit "$code"; }
    ((SECONDS > 3)) && break
    [[ $more ]] && cause=interrupted
    code=
done

# steward itself is missing or stuck. Tool calls are denied, and nothing else is held up.
why="steward guards this repository, but is not installed or does not start. A person can install it (see its"
why="$why README) and run 'steward init', then 'steward doctor'. To work without it, set STEWARD_OFF=1 in the"
why="$why environment of the agent's host."
((SECONDS > 3)) && why="steward gave no answer in time. Send the call again; if this goes on, a person should run 'steward doctor'."
deny="\"permissionDecision\":\"deny\",\"permissionDecisionReason\":\"$why\""
[[ $event == PreToolUse ]] || exit 0
# init leaves this mark when no safety rule is on. It holds for as long as the config stays as it was.
if [[ -f $state/fail-open && -f $root.steward/config.yaml && ! $root.steward/config.yaml -nt $state/fail-open ]]; then
    host=$host:open
    echo "steward does not start, so this call goes on unchecked. Run 'steward doctor'." >&2
fi
case $host in
cursor:open) echo '{"permission":"allow"}' ;;
*:open) ;;
gemini) echo "{\"decision\":\"deny\",\"reason\":\"$why\"}" ;;
cursor) echo "{\"permission\":\"deny\",\"user_message\":\"$why\",\"agent_message\":\"$why\"}" ;;
copilot) echo "{$deny}" && echo "$why" >&2 && exit 2 ;;
*) echo "{\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",$deny}}" ;;
esac
exit 0
