import type { ComponentProps } from "react";

type Props = ComponentProps<"form"> & { onValues: (values: Record<string, string>) => void };

export function Form({ onValues, ...props }: Props) {
  return (
    <form
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        onValues(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    />
  );
}
