kinds:
  answer:
    format: 1
    value:
      type: struct
      omit_defaults: true
      fields:
        sequence: {type: int, default: 0}
        seat: {type: int, default: 0}
        chips: {type: int, default: 0}
        message:
          type: bytes
          default: !!binary ""
        refused: {type: bool, default: false}
        delay: {type: float, default: 0}
        seated:
          type: list
          items: {type: str}
          default: []
        problems:
          type: list
          items: {type: str}
          default: []
  checkpoint:
    format: 1
    value:
      type: struct
      omit_defaults: true
      fields:
        id: {type: str}
        config:
          type: struct
          omit_defaults: true
          fields:
            name: {type: str}
            game_id: {type: str}
            limit:
              type: union
              options:
              - type: enum
                values: [fl, nl, pl]
              - {type: none}
            stakes:
              type: struct
              omit_defaults: true
              fields:
                small_blind:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                big_blind:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                ante:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                bring_in:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                small_bet:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                big_bet:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
                min_bet:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
                  default: null
            options:
              type: list
              items:
                type: tuple
                members:
                - {type: str}
                - {type: str}
            seats: {type: int}
            timing:
              type: struct
              fields:
                action: {type: float, default: 20}
                time_bank: {type: float, default: 30}
                disconnect_grace: {type: float, default: 15}
                pause: {type: float, default: 3}
                cut: {type: float, default: 2}
                spectator_delay: {type: float, default: 0}
                return_window: {type: float, default: 3600}
                absence: {type: float, default: 600}
                seat_hold: {type: float, default: 60}
            currency: {type: str, default: ''}
            min_buy_in: {type: int, default: 0}
            max_buy_in: {type: int, default: 0}
            rake:
              type: struct
              omit_defaults: true
              fields:
                basis_points: {type: int, default: 0}
                cap: {type: int, default: 0}
                no_flop_no_drop: {type: bool, default: true}
              default: {}
            invitation_only: {type: bool, default: false}
        tournament_id: {type: str, default: ''}
        currency_decimals: {type: int, default: 0}
        status:
          type: enum
          values: [closed, closing, open, paused]
          default: open
        frozen: {type: bool, default: false}
        seats:
          type: map
          keys: {type: int}
          items:
            type: struct
            omit_defaults: true
            fields:
              number: {type: int}
              player_id: {type: str}
              name: {type: str}
              status:
                type: enum
                values: [leaving, playing, reserved, sitting_out]
              since: {type: int}
              stack: {type: int, default: 0}
              pending: {type: int, default: 0}
              buying: {type: int, default: 0}
              cashing_out: {type: bool, default: false}
              leave_cause:
                type: enum
                values: [absent, buy_in_refused, kicked, left, table_closed, tournament]
                default: left
              debt:
                type: enum
                values: [both_blinds, newcomer, none, small_blind]
                default: newcomer
              preferences:
                type: struct
                omit_defaults: true
                fields:
                  wait_for_big_blind: {type: bool, default: false}
                  straddle: {type: bool, default: false}
                  always_show: {type: bool, default: false}
                  top_up_to: {type: int, default: 0}
                default: {}
              time_bank: {type: float, default: 0}
              timeouts: {type: int, default: 0}
              absent: {type: bool, default: false}
              idle_since: {type: float, default: 0}
              held_until: {type: float, default: 0}
          default: {}
        sealed_cuts:
          type: map
          keys: {type: int}
          items: {type: bytes}
          default: {}
        waitlist:
          type: list
          items:
            type: struct
            fields:
              player_id: {type: str}
              name: {type: str}
          default: []
        invited:
          type: set
          items: {type: str}
          default: []
        departures:
          type: map
          keys: {type: str}
          items:
            type: struct
            fields:
              chips: {type: int}
              until: {type: float}
          default: {}
        intents:
          type: list
          items:
            type: struct
            omit_defaults: true
            fields:
              id: {type: str}
              kind:
                type: enum
                values: [buy-in, cash-out, hand]
              stakes:
                type: list
                items:
                  type: struct
                  array_like: true
                  fields:
                    player_id: {type: str}
                    sitting: {type: str}
                    amount: {type: int}
              time: {type: float}
              seat: {type: int, default: 0}
              rake: {type: int, default: 0}
              request:
                type: union
                options:
                - {type: none}
                - type: struct
                  fields:
                    caller: {type: str}
                    request_id: {type: str}
                    digest: {type: bytes}
                default: null
          default: []
        positions:
          type: struct
          omit_defaults: true
          fields:
            button: {type: int, default: 0}
            small_blind: {type: int, default: 0}
            big_blind: {type: int, default: 0}
            players:
              type: list
              items: {type: int}
              default: []
          default: {}
        permit:
          type: union
          options:
          - {type: none}
          - type: struct
            fields:
              hand_number: {type: int}
              last_two: {type: bool}
          default: null
        last_hand: {type: int, default: 0}
        hands_ended: {type: int, default: 0}
        hands_played: {type: int, default: 0}
        average_pot: {type: int, default: 0}
  command:
    format: 1
    value:
      type: union
      options:
      - type: struct
        tag: Act
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          prompt_id: {type: int}
          action:
            type: union
            options:
            - type: struct
              tag: Agree
              tag_field: type
              fields: {}
            - type: struct
              tag: BringIn
              tag_field: type
              fields: {}
            - type: struct
              tag: Call
              tag_field: type
              fields: {}
            - type: struct
              tag: Check
              tag_field: type
              fields: {}
            - type: struct
              tag: ChooseCards
              tag_field: type
              fields:
                cards:
                  type: list
                  items: {type: int}
                  default: []
            - type: struct
              tag: Decline
              tag_field: type
              fields: {}
            - type: struct
              tag: Fold
              tag_field: type
              fields: {}
            - type: struct
              tag: RaiseTo
              tag_field: type
              fields:
                raise_to: {type: int}
      - type: struct
        tag: ActInAdvance
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          seen_sequence: {type: int}
          advance:
            type: union
            options:
            - {type: none}
            - type: struct
              fields:
                call:
                  type: union
                  options:
                  - {type: int}
                  - {type: none}
      - type: struct
        tag: AddChips
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          amount: {type: int}
      - type: struct
        tag: AuditSeats
        tag_field: type
        fields: {}
      - type: struct
        tag: Close
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
      - type: struct
        tag: CloseForTournament
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
      - type: struct
        tag: Create
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
          config:
            type: struct
            omit_defaults: true
            fields:
              name: {type: str}
              game_id: {type: str}
              limit:
                type: union
                options:
                - type: enum
                  values: [fl, nl, pl]
                - {type: none}
              stakes:
                type: struct
                omit_defaults: true
                fields:
                  small_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  ante:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  bring_in:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  small_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  min_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
              options:
                type: list
                items:
                  type: tuple
                  members:
                  - {type: str}
                  - {type: str}
              seats: {type: int}
              timing:
                type: struct
                fields:
                  action: {type: float, default: 20}
                  time_bank: {type: float, default: 30}
                  disconnect_grace: {type: float, default: 15}
                  pause: {type: float, default: 3}
                  cut: {type: float, default: 2}
                  spectator_delay: {type: float, default: 0}
                  return_window: {type: float, default: 3600}
                  absence: {type: float, default: 600}
                  seat_hold: {type: float, default: 60}
              currency: {type: str, default: ''}
              min_buy_in: {type: int, default: 0}
              max_buy_in: {type: int, default: 0}
              rake:
                type: struct
                omit_defaults: true
                fields:
                  basis_points: {type: int, default: 0}
                  cap: {type: int, default: 0}
                  no_flop_no_drop: {type: bool, default: true}
                default: {}
              invitation_only: {type: bool, default: false}
          currency_decimals: {type: int, default: 0}
      - type: struct
        tag: Cut
        tag_field: type
        fields:
          caller: {type: str}
          hand_number: {type: int}
          cut: {type: bytes}
          next_sealed_cut: {type: bytes}
      - type: struct
        tag: GiveChips
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          player_id: {type: str}
          chips: {type: int}
      - type: struct
        tag: Invite
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
          player_id: {type: str}
          revoke: {type: bool, default: false}
      - type: struct
        tag: JoinWaitlist
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          name: {type: str}
      - type: struct
        tag: Kick
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
          player_id: {type: str}
      - type: struct
        tag: Leave
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          after_hand: {type: bool, default: false}
      - type: struct
        tag: LeaveWaitlist
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
      - type: struct
        tag: ListInvitations
        tag_field: type
        fields: {}
      - type: struct
        tag: Look
        tag_field: type
        fields:
          viewers:
            type: list
            items: {type: str}
          entering:
            type: list
            items: {type: str}
            default: []
          snapshot: {type: bool, default: true}
      - type: struct
        tag: OpenForTournament
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          tournament_id: {type: str}
          config:
            type: struct
            omit_defaults: true
            fields:
              name: {type: str}
              game_id: {type: str}
              limit:
                type: union
                options:
                - type: enum
                  values: [fl, nl, pl]
                - {type: none}
              stakes:
                type: struct
                omit_defaults: true
                fields:
                  small_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  ante:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  bring_in:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  small_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  min_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
              options:
                type: list
                items:
                  type: tuple
                  members:
                  - {type: str}
                  - {type: str}
              seats: {type: int}
              timing:
                type: struct
                fields:
                  action: {type: float, default: 20}
                  time_bank: {type: float, default: 30}
                  disconnect_grace: {type: float, default: 15}
                  pause: {type: float, default: 3}
                  cut: {type: float, default: 2}
                  spectator_delay: {type: float, default: 0}
                  return_window: {type: float, default: 3600}
                  absence: {type: float, default: 600}
                  seat_hold: {type: float, default: 60}
              currency: {type: str, default: ''}
              min_buy_in: {type: int, default: 0}
              max_buy_in: {type: int, default: 0}
              rake:
                type: struct
                omit_defaults: true
                fields:
                  basis_points: {type: int, default: 0}
                  cap: {type: int, default: 0}
                  no_flop_no_drop: {type: bool, default: true}
                default: {}
              invitation_only: {type: bool, default: false}
      - type: struct
        tag: Pause
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
      - type: struct
        tag: PermitHand
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          hand_number: {type: int}
          stakes:
            type: struct
            omit_defaults: true
            fields:
              small_blind:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              big_blind:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              ante:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              bring_in:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              small_bet:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              big_bet:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
              min_bet:
                type: union
                options:
                - {type: int}
                - {type: none}
                default: null
          last_two: {type: bool}
      - type: struct
        tag: Resume
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
      - type: struct
        tag: SeatEntrant
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          player_id: {type: str}
          name: {type: str}
          seat: {type: int}
          stack: {type: int}
      - type: struct
        tag: SetPreferences
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          preferences:
            type: struct
            omit_defaults: true
            fields:
              wait_for_big_blind: {type: bool, default: false}
              straddle: {type: bool, default: false}
              always_show: {type: bool, default: false}
              top_up_to: {type: int, default: 0}
      - type: struct
        tag: ShowCards
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          hand_number: {type: int}
      - type: struct
        tag: Sit
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          name: {type: str}
          buy_in: {type: int}
          seat: {type: int, default: 0}
          preferences:
            type: struct
            omit_defaults: true
            fields:
              wait_for_big_blind: {type: bool, default: false}
              straddle: {type: bool, default: false}
              always_show: {type: bool, default: false}
              top_up_to: {type: int, default: 0}
            default: {}
          sealed_cut:
            type: bytes
            default: !!binary ""
      - type: struct
        tag: SitIn
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
      - type: struct
        tag: SitOut
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
      - type: struct
        tag: UnseatEntrant
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          player_id: {type: str}
      - type: struct
        tag: Update
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
          config:
            type: struct
            omit_defaults: true
            fields:
              name: {type: str}
              game_id: {type: str}
              limit:
                type: union
                options:
                - type: enum
                  values: [fl, nl, pl]
                - {type: none}
              stakes:
                type: struct
                omit_defaults: true
                fields:
                  small_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  ante:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  bring_in:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  small_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  min_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
              options:
                type: list
                items:
                  type: tuple
                  members:
                  - {type: str}
                  - {type: str}
              seats: {type: int}
              timing:
                type: struct
                fields:
                  action: {type: float, default: 20}
                  time_bank: {type: float, default: 30}
                  disconnect_grace: {type: float, default: 15}
                  pause: {type: float, default: 3}
                  cut: {type: float, default: 2}
                  spectator_delay: {type: float, default: 0}
                  return_window: {type: float, default: 3600}
                  absence: {type: float, default: 600}
                  seat_hold: {type: float, default: 60}
              currency: {type: str, default: ''}
              min_buy_in: {type: int, default: 0}
              max_buy_in: {type: int, default: 0}
              rake:
                type: struct
                omit_defaults: true
                fields:
                  basis_points: {type: int, default: 0}
                  cap: {type: int, default: 0}
                  no_flop_no_drop: {type: bool, default: true}
                default: {}
              invitation_only: {type: bool, default: false}
      - type: struct
        tag: Void
        tag_field: type
        fields:
          caller: {type: str}
          request_id: {type: str}
          reason: {type: str}
          hand_number: {type: int}
  forwarded command:
    format: 1
    value:
      type: struct
      fields:
        table_id: {type: str}
        command:
          type: union
          options:
          - type: struct
            tag: Act
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              prompt_id: {type: int}
              action:
                type: union
                options:
                - type: struct
                  tag: Agree
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: BringIn
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: Call
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: Check
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: ChooseCards
                  tag_field: type
                  fields:
                    cards:
                      type: list
                      items: {type: int}
                      default: []
                - type: struct
                  tag: Decline
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: Fold
                  tag_field: type
                  fields: {}
                - type: struct
                  tag: RaiseTo
                  tag_field: type
                  fields:
                    raise_to: {type: int}
          - type: struct
            tag: ActInAdvance
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              seen_sequence: {type: int}
              advance:
                type: union
                options:
                - {type: none}
                - type: struct
                  fields:
                    call:
                      type: union
                      options:
                      - {type: int}
                      - {type: none}
          - type: struct
            tag: AddChips
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              amount: {type: int}
          - type: struct
            tag: AuditSeats
            tag_field: type
            fields: {}
          - type: struct
            tag: Close
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
          - type: struct
            tag: CloseForTournament
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
          - type: struct
            tag: Create
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
              config:
                type: struct
                omit_defaults: true
                fields:
                  name: {type: str}
                  game_id: {type: str}
                  limit:
                    type: union
                    options:
                    - type: enum
                      values: [fl, nl, pl]
                    - {type: none}
                  stakes:
                    type: struct
                    omit_defaults: true
                    fields:
                      small_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      ante:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      bring_in:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      small_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      min_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                  options:
                    type: list
                    items:
                      type: tuple
                      members:
                      - {type: str}
                      - {type: str}
                  seats: {type: int}
                  timing:
                    type: struct
                    fields:
                      action: {type: float, default: 20}
                      time_bank: {type: float, default: 30}
                      disconnect_grace: {type: float, default: 15}
                      pause: {type: float, default: 3}
                      cut: {type: float, default: 2}
                      spectator_delay: {type: float, default: 0}
                      return_window: {type: float, default: 3600}
                      absence: {type: float, default: 600}
                      seat_hold: {type: float, default: 60}
                  currency: {type: str, default: ''}
                  min_buy_in: {type: int, default: 0}
                  max_buy_in: {type: int, default: 0}
                  rake:
                    type: struct
                    omit_defaults: true
                    fields:
                      basis_points: {type: int, default: 0}
                      cap: {type: int, default: 0}
                      no_flop_no_drop: {type: bool, default: true}
                    default: {}
                  invitation_only: {type: bool, default: false}
              currency_decimals: {type: int, default: 0}
          - type: struct
            tag: Cut
            tag_field: type
            fields:
              caller: {type: str}
              hand_number: {type: int}
              cut: {type: bytes}
              next_sealed_cut: {type: bytes}
          - type: struct
            tag: GiveChips
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              player_id: {type: str}
              chips: {type: int}
          - type: struct
            tag: Invite
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
              player_id: {type: str}
              revoke: {type: bool, default: false}
          - type: struct
            tag: JoinWaitlist
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              name: {type: str}
          - type: struct
            tag: Kick
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
              player_id: {type: str}
          - type: struct
            tag: Leave
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              after_hand: {type: bool, default: false}
          - type: struct
            tag: LeaveWaitlist
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
          - type: struct
            tag: ListInvitations
            tag_field: type
            fields: {}
          - type: struct
            tag: Look
            tag_field: type
            fields:
              viewers:
                type: list
                items: {type: str}
              entering:
                type: list
                items: {type: str}
                default: []
              snapshot: {type: bool, default: true}
          - type: struct
            tag: OpenForTournament
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              tournament_id: {type: str}
              config:
                type: struct
                omit_defaults: true
                fields:
                  name: {type: str}
                  game_id: {type: str}
                  limit:
                    type: union
                    options:
                    - type: enum
                      values: [fl, nl, pl]
                    - {type: none}
                  stakes:
                    type: struct
                    omit_defaults: true
                    fields:
                      small_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      ante:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      bring_in:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      small_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      min_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                  options:
                    type: list
                    items:
                      type: tuple
                      members:
                      - {type: str}
                      - {type: str}
                  seats: {type: int}
                  timing:
                    type: struct
                    fields:
                      action: {type: float, default: 20}
                      time_bank: {type: float, default: 30}
                      disconnect_grace: {type: float, default: 15}
                      pause: {type: float, default: 3}
                      cut: {type: float, default: 2}
                      spectator_delay: {type: float, default: 0}
                      return_window: {type: float, default: 3600}
                      absence: {type: float, default: 600}
                      seat_hold: {type: float, default: 60}
                  currency: {type: str, default: ''}
                  min_buy_in: {type: int, default: 0}
                  max_buy_in: {type: int, default: 0}
                  rake:
                    type: struct
                    omit_defaults: true
                    fields:
                      basis_points: {type: int, default: 0}
                      cap: {type: int, default: 0}
                      no_flop_no_drop: {type: bool, default: true}
                    default: {}
                  invitation_only: {type: bool, default: false}
          - type: struct
            tag: Pause
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
          - type: struct
            tag: PermitHand
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              hand_number: {type: int}
              stakes:
                type: struct
                omit_defaults: true
                fields:
                  small_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_blind:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  ante:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  bring_in:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  small_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  big_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
                  min_bet:
                    type: union
                    options:
                    - {type: int}
                    - {type: none}
                    default: null
              last_two: {type: bool}
          - type: struct
            tag: Resume
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
          - type: struct
            tag: SeatEntrant
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              player_id: {type: str}
              name: {type: str}
              seat: {type: int}
              stack: {type: int}
          - type: struct
            tag: SetPreferences
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              preferences:
                type: struct
                omit_defaults: true
                fields:
                  wait_for_big_blind: {type: bool, default: false}
                  straddle: {type: bool, default: false}
                  always_show: {type: bool, default: false}
                  top_up_to: {type: int, default: 0}
          - type: struct
            tag: ShowCards
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              hand_number: {type: int}
          - type: struct
            tag: Sit
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              name: {type: str}
              buy_in: {type: int}
              seat: {type: int, default: 0}
              preferences:
                type: struct
                omit_defaults: true
                fields:
                  wait_for_big_blind: {type: bool, default: false}
                  straddle: {type: bool, default: false}
                  always_show: {type: bool, default: false}
                  top_up_to: {type: int, default: 0}
                default: {}
              sealed_cut:
                type: bytes
                default: !!binary ""
          - type: struct
            tag: SitIn
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
          - type: struct
            tag: SitOut
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
          - type: struct
            tag: UnseatEntrant
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              player_id: {type: str}
          - type: struct
            tag: Update
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
              config:
                type: struct
                omit_defaults: true
                fields:
                  name: {type: str}
                  game_id: {type: str}
                  limit:
                    type: union
                    options:
                    - type: enum
                      values: [fl, nl, pl]
                    - {type: none}
                  stakes:
                    type: struct
                    omit_defaults: true
                    fields:
                      small_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      ante:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      bring_in:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      small_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      big_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      min_bet:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                  options:
                    type: list
                    items:
                      type: tuple
                      members:
                      - {type: str}
                      - {type: str}
                  seats: {type: int}
                  timing:
                    type: struct
                    fields:
                      action: {type: float, default: 20}
                      time_bank: {type: float, default: 30}
                      disconnect_grace: {type: float, default: 15}
                      pause: {type: float, default: 3}
                      cut: {type: float, default: 2}
                      spectator_delay: {type: float, default: 0}
                      return_window: {type: float, default: 3600}
                      absence: {type: float, default: 600}
                      seat_hold: {type: float, default: 60}
                  currency: {type: str, default: ''}
                  min_buy_in: {type: int, default: 0}
                  max_buy_in: {type: int, default: 0}
                  rake:
                    type: struct
                    omit_defaults: true
                    fields:
                      basis_points: {type: int, default: 0}
                      cap: {type: int, default: 0}
                      no_flop_no_drop: {type: bool, default: true}
                    default: {}
                  invitation_only: {type: bool, default: false}
          - type: struct
            tag: Void
            tag_field: type
            fields:
              caller: {type: str}
              request_id: {type: str}
              reason: {type: str}
              hand_number: {type: int}
        request_id: {type: str}
  hand record:
    format: 1
    value:
      type: struct
      fields:
        views:
          type: list
          items:
            type: struct
            omit_defaults: true
            fields:
              sequence: {type: int}
              public: {type: bytes}
              private:
                type: map
                keys: {type: str}
                items: {type: bytes}
              release_time: {type: float, default: 0}
              seated:
                type: list
                items: {type: str}
                default: []
              left:
                type: list
                items: {type: str}
                default: []
              admitted:
                type: union
                options:
                - type: list
                  items: {type: str}
                - {type: none}
                default: null
        statement:
          type: struct
          fields:
            table_id: {type: str}
            hand_number: {type: int}
            game_id: {type: str}
            deck_size: {type: int}
            dealing: {type: str}
            button: {type: int}
            seats:
              type: list
              items:
                type: struct
                fields:
                  seat: {type: int}
                  player_id: {type: str}
                  sealed_cut:
                    type: bytes
                    default: !!binary ""
        cuts:
          type: list
          items:
            type: struct
            fields:
              seat: {type: int}
              cut: {type: bytes}
        decks:
          type: list
          items:
            type: struct
            fields:
              commitment:
                type: struct
                fields:
                  deck: {type: int}
                  leaves: {type: bytes}
                  root: {type: bytes}
                  key_id: {type: str}
                  public_key: {type: bytes}
                  signature: {type: bytes}
              sealed: {type: bytes}
              cards:
                type: bytes
                default: !!binary ""
              dealt:
                type: bytes
                default: !!binary ""
  journal entry:
    format: 1
    value:
      type: struct
      fields:
        time: {type: float}
        facts:
          type: list
          items:
            type: union
            options:
            - type: struct
              tag: AdvanceSet
              tag_field: type
              omit_defaults: true
              fields:
                seat: {type: int}
                advance:
                  type: union
                  options:
                  - {type: none}
                  - type: struct
                    fields:
                      call:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
            - type: struct
              tag: CardsOpened
              tag_field: type
              omit_defaults: true
              fields:
                position: {type: int}
                cards: {type: bytes}
                salts: {type: bytes}
            - type: struct
              tag: Configured
              tag_field: type
              omit_defaults: true
              fields:
                config:
                  type: struct
                  omit_defaults: true
                  fields:
                    name: {type: str}
                    game_id: {type: str}
                    limit:
                      type: union
                      options:
                      - type: enum
                        values: [fl, nl, pl]
                      - {type: none}
                    stakes:
                      type: struct
                      omit_defaults: true
                      fields:
                        small_blind:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        big_blind:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        ante:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        bring_in:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        small_bet:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        big_bet:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                        min_bet:
                          type: union
                          options:
                          - {type: int}
                          - {type: none}
                          default: null
                    options:
                      type: list
                      items:
                        type: tuple
                        members:
                        - {type: str}
                        - {type: str}
                    seats: {type: int}
                    timing:
                      type: struct
                      fields:
                        action: {type: float, default: 20}
                        time_bank: {type: float, default: 30}
                        disconnect_grace: {type: float, default: 15}
                        pause: {type: float, default: 3}
                        cut: {type: float, default: 2}
                        spectator_delay: {type: float, default: 0}
                        return_window: {type: float, default: 3600}
                        absence: {type: float, default: 600}
                        seat_hold: {type: float, default: 60}
                    currency: {type: str, default: ''}
                    min_buy_in: {type: int, default: 0}
                    max_buy_in: {type: int, default: 0}
                    rake:
                      type: struct
                      omit_defaults: true
                      fields:
                        basis_points: {type: int, default: 0}
                        cap: {type: int, default: 0}
                        no_flop_no_drop: {type: bool, default: true}
                      default: {}
                    invitation_only: {type: bool, default: false}
            - type: struct
              tag: CutFiled
              tag_field: type
              omit_defaults: true
              fields:
                seat: {type: int}
                sealed_cut: {type: bytes}
            - type: struct
              tag: DeckAdded
              tag_field: type
              omit_defaults: true
              fields:
                commitment:
                  type: struct
                  fields:
                    deck: {type: int}
                    leaves: {type: bytes}
                    root: {type: bytes}
                    key_id: {type: str}
                    public_key: {type: bytes}
                    signature: {type: bytes}
                sealed_deck: {type: bytes}
            - type: struct
              tag: DeckCut
              tag_field: type
              omit_defaults: true
              fields:
                cuts:
                  type: list
                  items:
                    type: struct
                    fields:
                      seat: {type: int}
                      cut: {type: bytes}
            - type: struct
              tag: DepartureSet
              tag_field: type
              omit_defaults: true
              fields:
                player_id: {type: str}
                departure:
                  type: union
                  options:
                  - {type: none}
                  - type: struct
                    fields:
                      chips: {type: int}
                      until: {type: float}
            - type: struct
              tag: HandBegan
              tag_field: type
              omit_defaults: true
              fields:
                setup:
                  type: struct
                  tag: HandSetup
                  tag_field: type
                  omit_defaults: true
                  fields:
                    rules:
                      type: struct
                      omit_defaults: true
                      fields:
                        game: {type: str}
                        limit:
                          type: enum
                          values: [fl, nl, pl]
                        forced:
                          type: enum
                          values: [ante, blinds, button-blind]
                        phases:
                          type: list
                          items:
                            type: union
                            options:
                            - type: struct
                              tag: Bet
                              tag_field: type
                              omit_defaults: true
                              fields:
                                big: {type: bool, default: false}
                                opener:
                                  type: enum
                                  values: [across, left, opener, upcards]
                                  default: left
                                big_option:
                                  type: union
                                  options:
                                  - type: enum
                                    values: [always, 'off', pair]
                                  - {type: none}
                                  default: null
                                jacks_to_open: {type: int, default: 0}
                            - type: struct
                              tag: Deal
                              tag_field: type
                              omit_defaults: true
                              fields:
                                down: {type: int, default: 0}
                                up: {type: int, default: 0}
                                board: {type: int, default: 0}
                                street: {type: str, default: ''}
                            - type: struct
                              tag: Discard
                              tag_field: type
                              omit_defaults: true
                              fields:
                                count: {type: int}
                            - type: struct
                              tag: Draw
                              tag_field: type
                              omit_defaults: true
                              fields:
                                limit:
                                  type: enum
                                  values: ['3', 3A, 3AW, '4', any]
                                  default: any
                                forfeit: {type: int, default: 0}
                            - type: struct
                              tag: Expose
                              tag_field: type
                              omit_defaults: true
                              fields:
                                count: {type: int}
                            - type: struct
                              tag: Pass
                              tag_field: type
                              omit_defaults: true
                              fields:
                                count: {type: int}
                            - type: struct
                              tag: Trade
                              tag_field: type
                              omit_defaults: true
                              fields:
                                laps: {type: int, default: 3}
                        showdown:
                          type: struct
                          omit_defaults: true
                          fields:
                            high:
                              type: union
                              options:
                              - {type: none}
                              - type: struct
                                fields:
                                  kind:
                                    type: enum
                                    values: [ace-to-five, badugi, deuce-to-seven,
                                      eight-low, high, short-deck, short-deck-trips]
                                  wild: {type: str, default: ''}
                                  omaha: {type: bool, default: false}
                              default: null
                            low:
                              type: union
                              options:
                              - {type: none}
                              - type: struct
                                fields:
                                  kind:
                                    type: enum
                                    values: [ace-to-five, badugi, deuce-to-seven,
                                      eight-low, high, short-deck, short-deck-trips]
                                  wild: {type: str, default: ''}
                                  omaha: {type: bool, default: false}
                              default: null
                        stud: {type: bool, default: false}
                        short_deck: {type: bool, default: false}
                        small_blind: {type: int, default: 0}
                        big_blind: {type: int, default: 0}
                        ante: {type: int, default: 0}
                        bring_in: {type: int, default: 0}
                        small_bet: {type: int, default: 0}
                        big_bet: {type: int, default: 0}
                        min_bet: {type: int, default: 0}
                        cap: {type: int, default: 4}
                        uncap_heads_up: {type: bool, default: false}
                        moving_button: {type: bool, default: false}
                        big_blind_ante: {type: bool, default: false}
                        straddle: {type: bool, default: false}
                        expose_all_in: {type: bool, default: true}
                        run_it_twice: {type: bool, default: false}
                        tournament: {type: bool, default: false}
                        rake:
                          type: struct
                          omit_defaults: true
                          fields:
                            basis_points: {type: int, default: 0}
                            cap: {type: int, default: 0}
                            no_flop_no_drop: {type: bool, default: true}
                          default: {}
                        options:
                          type: list
                          items:
                            type: tuple
                            members:
                            - {type: str}
                            - {type: str}
                          default: []
                    stacks:
                      type: list
                      items:
                        type: tuple
                        members:
                        - {type: int}
                        - {type: int}
                    button: {type: int}
                    posts:
                      type: list
                      items:
                        type: struct
                        fields:
                          seat: {type: int}
                          kind:
                            type: enum
                            values: [ante, big_blind, big_blind_ante, dead_post, live_post,
                              small_blind, straddle]
                          amount: {type: int}
                    last_two: {type: bool, default: false}
                lineup:
                  type: struct
                  fields:
                    positions:
                      type: struct
                      omit_defaults: true
                      fields:
                        button: {type: int, default: 0}
                        small_blind: {type: int, default: 0}
                        big_blind: {type: int, default: 0}
                        players:
                          type: list
                          items: {type: int}
                          default: []
                    dealt_in:
                      type: list
                      items: {type: int}
                    debts:
                      type: map
                      keys: {type: int}
                      items:
                        type: enum
                        values: [both_blinds, newcomer, none, small_blind]
                    live_posts:
                      type: list
                      items: {type: int}
                      default: []
                    dead_posts:
                      type: list
                      items: {type: int}
                      default: []
                statement:
                  type: struct
                  fields:
                    table_id: {type: str}
                    hand_number: {type: int}
                    game_id: {type: str}
                    deck_size: {type: int}
                    dealing: {type: str}
                    button: {type: int}
                    seats:
                      type: list
                      items:
                        type: struct
                        fields:
                          seat: {type: int}
                          player_id: {type: str}
                          sealed_cut:
                            type: bytes
                            default: !!binary ""
                commitment:
                  type: struct
                  fields:
                    deck: {type: int}
                    leaves: {type: bytes}
                    root: {type: bytes}
                    key_id: {type: str}
                    public_key: {type: bytes}
                    signature: {type: bytes}
                sealed_deck: {type: bytes}
                cut_deadline: {type: float}
            - type: struct
              tag: HandClosed
              tag_field: type
              omit_defaults: true
              fields:
                transaction_id: {type: str, default: ''}
            - type: struct
              tag: IntentClosed
              tag_field: type
              omit_defaults: true
              fields: {}
            - type: struct
              tag: IntentOpened
              tag_field: type
              omit_defaults: true
              fields:
                intent:
                  type: struct
                  omit_defaults: true
                  fields:
                    id: {type: str}
                    kind:
                      type: enum
                      values: [buy-in, cash-out, hand]
                    stakes:
                      type: list
                      items:
                        type: struct
                        array_like: true
                        fields:
                          player_id: {type: str}
                          sitting: {type: str}
                          amount: {type: int}
                    time: {type: float}
                    seat: {type: int, default: 0}
                    rake: {type: int, default: 0}
                    request:
                      type: union
                      options:
                      - {type: none}
                      - type: struct
                        fields:
                          caller: {type: str}
                          request_id: {type: str}
                          digest: {type: bytes}
                      default: null
            - type: struct
              tag: IntentRenamed
              tag_field: type
              omit_defaults: true
              fields:
                id: {type: str}
            - type: struct
              tag: InvitationSet
              tag_field: type
              omit_defaults: true
              fields:
                player_id: {type: str}
                invited: {type: bool}
            - type: struct
              tag: Permitted
              tag_field: type
              omit_defaults: true
              fields:
                permit:
                  type: struct
                  fields:
                    hand_number: {type: int}
                    last_two: {type: bool}
            - type: struct
              tag: Played
              tag_field: type
              omit_defaults: true
              fields:
                events:
                  type: list
                  items:
                    type: union
                    options:
                    - type: struct
                      tag: Acted
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        move:
                          type: enum
                          values: [bet, bring_in, call, check, fold, raise]
                        amount: {type: int}
                        wager: {type: int}
                        stack: {type: int}
                    - type: struct
                      tag: BoardDealt
                      tag_field: type
                      omit_defaults: true
                      fields:
                        cards:
                          type: list
                          items: {type: int}
                        positions:
                          type: list
                          items: {type: int}
                        board:
                          type: list
                          items: {type: int}
                        run: {type: int, default: 0}
                    - type: struct
                      tag: Burned
                      tag_field: type
                      omit_defaults: true
                      fields:
                        card: {type: int}
                        position: {type: int}
                    - type: struct
                      tag: CardsChosen
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: CardsDealt
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                        up:
                          type: list
                          items: {type: bool}
                        positions:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: CardsDiscarded
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: CardsExposed
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: CardsPassed
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        to_seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: CardsSwapped
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        offered_by: {type: int}
                        given:
                          type: list
                          items: {type: int}
                        taken:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: Drew
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: HandEnded
                      tag_field: type
                      omit_defaults: true
                      fields:
                        stacks:
                          type: list
                          items:
                            type: tuple
                            members:
                            - {type: int}
                            - {type: int}
                        rake: {type: int, default: 0}
                    - type: struct
                      tag: HandMucked
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                    - type: struct
                      tag: HandRanked
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        run: {type: int}
                        half:
                          type: enum
                          values: [high, low]
                        cards:
                          type: list
                          items: {type: int}
                        description: {type: str}
                    - type: struct
                      tag: HandShown
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: HandStarted
                      tag_field: type
                      omit_defaults: true
                      fields: {}
                    - type: struct
                      tag: HandVoided
                      tag_field: type
                      omit_defaults: true
                      fields:
                        stacks:
                          type: list
                          items:
                            type: tuple
                            members:
                            - {type: int}
                            - {type: int}
                    - type: struct
                      tag: PhaseStarted
                      tag_field: type
                      omit_defaults: true
                      fields:
                        index: {type: int}
                        kind:
                          type: enum
                          values: [bet, deal, discard, draw, expose, pass, run_it_twice,
                            showdown, trade]
                        street: {type: str, default: ''}
                        opener: {type: int, default: 0}
                        run: {type: int, default: 0}
                    - type: struct
                      tag: Posted
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        kind:
                          type: enum
                          values: [ante, big_blind, big_blind_ante, dead_post, live_post,
                            small_blind, straddle]
                        amount: {type: int}
                        wager: {type: int}
                        stack: {type: int}
                        pot: {type: int}
                    - type: struct
                      tag: PotAwarded
                      tag_field: type
                      omit_defaults: true
                      fields:
                        pot: {type: int}
                        run: {type: int}
                        half:
                          type: union
                          options:
                          - type: enum
                            values: [high, low]
                          - {type: none}
                        seat: {type: int}
                        amount: {type: int}
                        stack: {type: int}
                    - type: struct
                      tag: RakeTaken
                      tag_field: type
                      omit_defaults: true
                      fields:
                        pot: {type: int}
                        amount: {type: int}
                    - type: struct
                      tag: Reshuffled
                      tag_field: type
                      omit_defaults: true
                      fields:
                        cause:
                          type: enum
                          values: [draw, redeal, stud]
                        deck: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: RoundEnded
                      tag_field: type
                      omit_defaults: true
                      fields:
                        pots:
                          type: list
                          items:
                            type: struct
                            fields:
                              amount: {type: int}
                              contenders:
                                type: list
                                items: {type: int}
                    - type: struct
                      tag: RunItTwiceAnswered
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        agreed: {type: bool}
                    - type: struct
                      tag: TradeDeclined
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        offered_by: {type: int, default: 0}
                    - type: struct
                      tag: TradeOffered
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        cards:
                          type: list
                          items: {type: int}
                    - type: struct
                      tag: UncalledReturned
                      tag_field: type
                      omit_defaults: true
                      fields:
                        seat: {type: int}
                        amount: {type: int}
                        wager: {type: int}
                        stack: {type: int}
            - type: struct
              tag: SeatFreed
              tag_field: type
              omit_defaults: true
              fields:
                seat: {type: int}
                cause:
                  type: enum
                  values: [absent, buy_in_refused, kicked, left, table_closed, tournament]
            - type: struct
              tag: SeatSet
              tag_field: type
              omit_defaults: true
              fields:
                seat:
                  type: struct
                  omit_defaults: true
                  fields:
                    number: {type: int}
                    player_id: {type: str}
                    name: {type: str}
                    status:
                      type: enum
                      values: [leaving, playing, reserved, sitting_out]
                    since: {type: int}
                    stack: {type: int, default: 0}
                    pending: {type: int, default: 0}
                    buying: {type: int, default: 0}
                    cashing_out: {type: bool, default: false}
                    leave_cause:
                      type: enum
                      values: [absent, buy_in_refused, kicked, left, table_closed,
                        tournament]
                      default: left
                    debt:
                      type: enum
                      values: [both_blinds, newcomer, none, small_blind]
                      default: newcomer
                    preferences:
                      type: struct
                      omit_defaults: true
                      fields:
                        wait_for_big_blind: {type: bool, default: false}
                        straddle: {type: bool, default: false}
                        always_show: {type: bool, default: false}
                        top_up_to: {type: int, default: 0}
                      default: {}
                    time_bank: {type: float, default: 0}
                    timeouts: {type: int, default: 0}
                    absent: {type: bool, default: false}
                    idle_since: {type: float, default: 0}
                    held_until: {type: float, default: 0}
            - type: struct
              tag: ShowAsked
              tag_field: type
              omit_defaults: true
              fields:
                seat: {type: int}
            - type: struct
              tag: StatusSet
              tag_field: type
              omit_defaults: true
              fields:
                status:
                  type: enum
                  values: [closed, closing, open, paused]
                frozen: {type: bool, default: false}
            - type: struct
              tag: TurnEnded
              tag_field: type
              omit_defaults: true
              fields:
                seat: {type: int}
                prompt_id: {type: int}
                request:
                  type: union
                  options:
                  - {type: none}
                  - type: struct
                    fields:
                      caller: {type: str}
                      request_id: {type: str}
                      digest: {type: bytes}
                  default: null
                timed_out: {type: bool, default: false}
            - type: struct
              tag: TurnSet
              tag_field: type
              omit_defaults: true
              fields:
                turn:
                  type: struct
                  array_like: true
                  fields:
                    seat: {type: int}
                    prompt_id: {type: int}
                    kind:
                      type: enum
                      values: [bet, bring_in, discard, draw, expose, pass, run_it_twice,
                        trade_offer, trade_reply]
                    started: {type: float}
                    bank_starts: {type: float}
                    deadline: {type: float}
                    graced: {type: bool, default: false}
            - type: struct
              tag: WaitlistSet
              tag_field: type
              omit_defaults: true
              fields:
                waitlist:
                  type: list
                  items:
                    type: struct
                    fields:
                      player_id: {type: str}
                      name: {type: str}
        view:
          type: struct
          omit_defaults: true
          fields:
            sequence: {type: int}
            public: {type: bytes}
            private:
              type: map
              keys: {type: str}
              items: {type: bytes}
            release_time: {type: float, default: 0}
            seated:
              type: list
              items: {type: str}
              default: []
            left:
              type: list
              items: {type: str}
              default: []
            admitted:
              type: union
              options:
              - type: list
                items: {type: str}
              - {type: none}
              default: null
  ledger fingerprint:
    format: 1
    value:
      type: union
      options:
      - {type: str}
      - type: struct
        omit_defaults: true
        fields:
          id: {type: str}
          kind:
            type: enum
            values: [buy_in, cash_out, deposit, guarantee, hand, prize, refund, reversal,
              tournament_entry, withdrawal]
          currency: {type: str}
          entries:
            type: list
            items:
              type: struct
              array_like: true
              fields:
                account:
                  type: enum
                  values: [outside, player, prize_pool, rake, seat]
                amount: {type: int}
                player_id: {type: str, default: ''}
                sitting_id: {type: str, default: ''}
          table_id: {type: str, default: ''}
          tournament_id: {type: str, default: ''}
          reverses: {type: str, default: ''}
  presence query:
    format: 1
    value:
      type: struct
      fields:
        table_id: {type: str}
        player_id: {type: str}
  sealed deck:
    format: 1
    value:
      type: struct
      fields:
        seed: {type: bytes}
        key_id: {type: str}
        statement_hash: {type: bytes}
        first_cards: {type: bytes}
        number: {type: int}
        cards: {type: bytes}
  tournament:
    format: 1
    value:
      type: struct
      omit_defaults: true
      fields:
        id: {type: str}
        terms:
          type: struct
          omit_defaults: true
          fields:
            name: {type: str}
            game_id: {type: str}
            table_seats: {type: int}
            entry:
              type: struct
              fields:
                pool: {type: int}
                fee: {type: int}
                chips: {type: int}
            max_players: {type: int}
            structure:
              type: struct
              omit_defaults: true
              fields:
                starting_stack: {type: int}
                levels:
                  type: list
                  items:
                    type: struct
                    omit_defaults: true
                    fields:
                      big_blind: {type: int}
                      small_blind:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      ante:
                        type: union
                        options:
                        - {type: int}
                        - {type: none}
                        default: null
                      seconds: {type: int, default: 0}
                      hands: {type: int, default: 0}
                      break_seconds: {type: int, default: 0}
                description: {type: str, default: ''}
            limit:
              type: union
              options:
              - type: enum
                values: [fl, nl, pl]
              - {type: none}
              default: null
            options:
              type: map
              keys: {type: str}
              items: {type: str}
              default: {}
            timing:
              type: map
              keys: {type: str}
              items: {type: float}
              default: {}
            currency: {type: str, default: PLAY}
            currency_decimals: {type: int, default: 0}
            guarantee: {type: int, default: 0}
            min_players: {type: int, default: 2}
            start_time:
              type: union
              options:
              - {type: float}
              - {type: none}
              default: null
            structure_id: {type: str, default: ''}
            late_registration_levels: {type: int, default: 0}
            re_entries: {type: int, default: 0}
            rebuys:
              type: union
              options:
              - {type: none}
              - type: struct
                fields:
                  price:
                    type: struct
                    fields:
                      pool: {type: int}
                      fee: {type: int}
                      chips: {type: int}
                  levels: {type: int}
                  limit: {type: int}
                  decision_seconds: {type: float}
              default: null
            add_on:
              type: union
              options:
              - {type: none}
              - type: struct
                fields:
                  price:
                    type: struct
                    fields:
                      pool: {type: int}
                      fee: {type: int}
                      chips: {type: int}
                  level: {type: int}
              default: null
            payouts:
              type: list
              items: {type: int}
              default: []
            cross_table_tie: {type: bool, default: false}
            repeat: {type: bool, default: false}
        stage:
          type: enum
          values: [ended, registering, running, settling]
          default: registering
        cancelled: {type: bool, default: false}
        note: {type: str, default: ''}
        faulted: {type: bool, default: false}
        entries:
          type: map
          keys: {type: int}
          items:
            type: struct
            omit_defaults: true
            fields:
              number: {type: int}
              player_id: {type: str}
              name: {type: str}
              standing:
                type: enum
                values: [out, paying, playing, rebuy_offered, registered, withdrawing]
                default: paying
              stack: {type: int, default: 0}
              chips_owed: {type: int, default: 0}
              table: {type: int, default: 0}
              seat: {type: int, default: 0}
              moving: {type: bool, default: false}
              buying: {type: bool, default: false}
              paid_to_pool: {type: int, default: 0}
              paid_in_fees: {type: int, default: 0}
              rebuys: {type: int, default: 0}
              added_on: {type: bool, default: false}
              decide_by: {type: float, default: 0}
              bust:
                type: union
                options:
                - {type: none}
                - type: struct
                  fields:
                    deal: {type: int}
                    table: {type: int}
                    stack: {type: int}
                default: null
          default: {}
        tables:
          type: map
          keys: {type: int}
          items:
            type: struct
            omit_defaults: true
            fields:
              seats:
                type: map
                keys: {type: int}
                items: {type: int}
                default: {}
              hands: {type: int, default: 0}
              cursor: {type: int, default: 0}
              dealing: {type: bool, default: false}
              big_blind: {type: int, default: 0}
              hands_at_level: {type: int, default: 0}
              shared_deal: {type: int, default: 0}
          default: {}
        orders:
          type: list
          items:
            type: struct
            omit_defaults: true
            fields:
              id: {type: int}
              table: {type: int}
              verb:
                type: enum
                values: [close, deal, give_chips, open, seat, unseat]
              entry: {type: int, default: 0}
              seat: {type: int, default: 0}
              chips: {type: int, default: 0}
              hand: {type: int, default: 0}
              level: {type: int, default: 0}
              last_two: {type: bool, default: false}
          default: []
        payments:
          type: list
          items:
            type: struct
            omit_defaults: true
            fields:
              id: {type: str}
              purpose:
                type: enum
                values: [add-on, entry, guarantee, prize, rebuy, refund, withdrawal]
              players:
                type: map
                keys: {type: str}
                items: {type: int}
              pool: {type: int}
              fees: {type: int, default: 0}
              entry: {type: int, default: 0}
              request:
                type: union
                options:
                - {type: none}
                - type: struct
                  fields:
                    caller: {type: str}
                    request_id: {type: str}
                    digest: {type: bytes}
                default: null
              refused: {type: bool, default: false}
          default: []
        paid_out: {type: bool, default: false}
        pool: {type: int, default: 0}
        chips: {type: int, default: 0}
        level: {type: int, default: 0}
        on_break: {type: bool, default: false}
        ends_at: {type: float, default: 0}
        paused_at: {type: float, default: 0}
        start_time: {type: float, default: 0}
        end_time: {type: float, default: 0}
        last_entry: {type: int, default: 0}
        last_table: {type: int, default: 0}
        last_order: {type: int, default: 0}
        last_payment: {type: int, default: 0}
        last_deal: {type: int, default: 0}
  tournament receipt:
    format: 1
    value:
      type: struct
      omit_defaults: true
      fields:
        request:
          type: struct
          fields:
            caller: {type: str}
            request_id: {type: str}
            digest: {type: bytes}
        entry: {type: int, default: 0}
        pending: {type: bool, default: false}
        refusal:
          type: bytes
          default: !!binary ""
refusal reasons: [ALREADY_EXISTS, ALREADY_LEAVING, ALREADY_REGISTERED, ALREADY_REVERSED,
  ALREADY_SEATED, AMOUNT_TOO_LARGE, BAD_AMOUNT, BAD_BUY_IN, BAD_CONFIG, BAD_QUESTION,
  BAD_RESHUFFLE, BAD_SHOWDOWN, BAD_SLOTS, BAD_STATEMENT, BAD_TOURNAMENT, CURRENCY_EXISTS,
  DECK_UNREADABLE, DEPOSIT_LIMIT_REACHED, EQUITY_BUSY, HAND_NOT_FOUND, ILLEGAL_ACTION,
  INSUFFICIENT_FUNDS, INTERNAL, INVALID_ARGUMENT, LIST_FULL, MALFORMED_TRANSACTION,
  NOT_ATTACHED, NOT_FOUND, NOT_INVITED, NOT_ON_SALE, NOT_REGISTERED, NOT_REVERSIBLE,
  NOT_SEATED, NO_RE_ENTRY, OUT_OF_TURN, PERMISSION_DENIED, PLAYER_EXCLUDED, PLAYER_FROZEN,
  PROMPT_ENDED, RATE_LIMITED, REFUSED, REGISTRATION_CLOSED, REPORT_TOO_LARGE, REQUEST_ID_REUSED,
  RESOURCE_EXHAUSTED, SEAT_IS_FREE, SEAT_TAKEN, STILL_IN_HAND, TABLE_BUSY, TABLE_CLOSED,
  TABLE_EXISTS, TABLE_FROZEN, TABLE_FULL, TABLE_MOVING, TABLE_NOT_FOUND, TOKEN_EXPIRED,
  TOO_FEW_PLAYERS, TOO_LARGE, TOO_MANY_CURRENCIES, TOO_MANY_STREAMS, TOO_SLOW, TOURNAMENT_EXISTS,
  TOURNAMENT_FULL, TOURNAMENT_NOT_FOUND, TRANSACTION_ID_REUSED, UNAUTHENTICATED, UNAVAILABLE,
  UNBALANCED_TRANSACTION, UNKNOWN_CURRENCY, UNKNOWN_TRANSACTION, WRONG_AMOUNT, WRONG_CARDS,
  WRONG_CUT, WRONG_HAND, WRONG_KIND_OF_TABLE, WRONG_POSTER, WRONG_STAGE]
