#!/usr/bin/env bash
# Plays one hand of hold'em with grpcurl, by reflection: examples/hand.sh ADDRESS TOKEN TABLE BUY_IN
set -euo pipefail
address=$1 token=$2 table=$3 buy_in=$4

call() { # METHOD FIELDS
    grpcurl -plaintext -H "authorization: Bearer $token" \
        -d "{\"table_id\": \"$table\"${2:+, $2}}" "$address" "dealerd.api.v1.TableService/$1"
}

call Sit "\"request_id\": \"sit-$$\", \"buy_in\": $buy_in"
leaving=""
# Once we have left, a snapshot has no private part.
while snapshot=$(call GetTable) && grep -q '^    "private"' <<< "$snapshot"; do
    # The prompt that is open now is the snapshot's own, and not one in the hand's updates.
    prompt=$(sed -n '/^        "prompt"/,/^        }/p' <<< "$snapshot")
    if [ -z "$prompt" ]; then
        sleep 0.2
        continue
    fi
    [ -n "$leaving" ] || leaving=$(call Leave "\"request_id\": \"leave-$$\", \"after_hand\": true")
    id=$(awk -F '"' '$2 == "id" {print $4}' <<< "$prompt")
    if grep -qi 'can_\?check' <<< "$prompt"; then action=check; else action=call; fi
    call Act "\"request_id\": \"act-$id\", \"prompt_id\": $id, \"action\": {\"$action\": true}" > /dev/null
    echo "prompt $id: $action"
done
echo "The hand is over, and the chips are back in the wallet."
